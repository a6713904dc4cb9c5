package validate

import (
	"fmt"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

func TestANodePortIsGivenOutOnce(t *testing.T) {
	service := func(name, ports string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: shop}, spec: {type: NodePort, ports: [%s]}}\n", name, ports)
	}
	const tcp, udp = "{name: a, port: 53, nodePort: 30053}", "{name: b, port: 53, protocol: UDP, nodePort: 30053}"
	const unset = "{port: 53, nodePort: 0}"
	for name, c := range map[string]struct{ context, objects, want string }{
		"two Services":          {"", service("a", tcp) + service("b", udp), "warning"},
		"one on the cluster":    {service("a", tcp), service("b", tcp), "warning"},
		"two protocols":         {"", service("a", tcp+", "+udp), ""},
		"left to the server":    {"", service("a", unset) + service("b", unset), ""},
		"its holder gave it up": {service("a", tcp), service("a", unset) + service("b", tcp), ""},
	} {
		if got := levels(run(t, inventory.Input{Context: read(t, c.context)}, read(t, c.objects)...)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
