{{- define "labels" }}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  port: {{ .Values.port | quote }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {{- include "labels" . | indent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {{- include "labels" . | indent 6 }}
  template:
    metadata:
      labels: {{- include "labels" . | indent 8 }}
    spec:
      containers:
        - name: web
          image: images.example.org/web:{{ .Values.tag }}
          envFrom:
            - configMapRef: {name: {{ .Release.Name }}}
          ports:
            - {name: http, containerPort: {{ .Values.port }}}
          resources: {{- toYaml .Values.resources | nindent 12 }}
