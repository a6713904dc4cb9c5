object:
  apiVersion: apps/v1
  kind: Deployment
  spec:
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a, tier: web}}
      spec: {containers: [{name: a, image: "a:1"}]}
pairs:
  selector: [{}, {spec.selector.matchLabels.tier: web}]
  selector as expression: [{}, {spec.selector: {matchExpressions: [{key: app, operator: In, values: [a]}]}}]
  label outside selector: [{}, {spec.template.metadata.labels.tier: edge, metadata.labels.team: a}]
  selector narrowed: [{spec.selector.matchLabels.tier: web}, {}]
  expression values reordered:
    - {spec.selector.matchExpressions: [{key: tier, operator: In, values: [web, edge]}]}
    - {spec.selector.matchExpressions: [{key: tier, operator: In, values: [edge, web]}]}
  expression values empty:
    - {spec.selector.matchExpressions: [{key: tier, operator: Exists}]}
    - {spec.selector.matchExpressions: [{key: tier, operator: Exists, values: []}]}
  rolling update left behind: [{}, {spec.strategy.type: Recreate}]
  rolling update named and left behind: [{spec.strategy.type: RollingUpdate}, {spec.strategy.type: Recreate}]
  rolling update empty: [{spec.strategy.rollingUpdate: {}}, {spec.strategy.type: Recreate}]
  rolling update half written: [{spec.strategy.rollingUpdate.maxSurge: 1}, {spec.strategy.type: Recreate}]
  rolling update written first:
    - {spec.strategy.rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
    - {spec.strategy.type: Recreate}
  recreate dropped: [{spec.strategy.type: Recreate}, {}]
