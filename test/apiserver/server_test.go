//go:build integration

package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

// A server is an empty cluster, seen by its administrator unless user is set.
type server struct {
	dir       string
	url       string
	token     string
	user      string
	client    *http.Client
	resources map[string][]resource // by apiVersion
}

func startServer(t *testing.T) *server {
	t.Helper()
	ports := harness.FreePorts(t, 3)
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	s := &server{dir: t.TempDir(), url: "https://127.0.0.1:" + ports[2], token: rand.Text(), resources: map[string][]resource{}}
	s.writeCredentials(t)

	etcd := s.run(t, "etcd", "--data-dir=etcd", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	api := s.run(t, "kube-apiserver", "--etcd-servers="+store, "--cert-dir=certs", "--secure-port="+ports[2],
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--allow-privileged", "--service-cluster-ip-range=10.0.0.0/24",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", "--service-account-issuer=test",
		"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key")

	harness.Await(t, "the API server to be ready", func() bool {
		if etcd.Exited() || api.Exited() {
			t.Fatal("a server exited while it started")
		}
		return s.ready(t)
	})
	return s
}

func (s *server) run(t *testing.T, program string, args ...string) *harness.Daemon {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), harness.Program(t, program), args...)
	cmd.Dir = s.dir
	return harness.Start(t, program, cmd)
}

func (s *server) writeCredentials(t *testing.T) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	harness.Must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	harness.Must(t, err)
	for name, content := range map[string][]byte{
		"accounts.key": pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}),
		"tokens.csv":   []byte(s.token + ",admin,admin,system:masters\n"),
	} {
		harness.Must(t, os.WriteFile(filepath.Join(s.dir, name), content, 0o600))
	}
}

func (s *server) certificate() string { return filepath.Join(s.dir, "certs", "apiserver.crt") }

// ready trusts the certificate that the server makes for itself, once it is there.
func (s *server) ready(t *testing.T) bool {
	t.Helper()
	certificate, err := os.ReadFile(s.certificate())
	roots := x509.NewCertPool()
	if err != nil || !roots.AppendCertsFromPEM(certificate) {
		return false
	}
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}}}
	reply, err := s.try(t.Context(), http.MethodGet, "/readyz", nil)
	return err == nil && reply.ok()
}

// as returns the same cluster, seen by a service account. The administrator passes every check.
func (s *server) as(a account) *server {
	other := *s
	other.user = a.user()
	return &other
}

// kubectlCommand never reads the user's own configuration, so it can reach no other cluster.
func (s *server) kubectlCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), harness.Program(t, "kubectl"), append([]string{
		"--kubeconfig=" + os.DevNull, "--cache-dir=" + filepath.Join(s.dir, "cache"),
		"--server=" + s.url, "--certificate-authority=" + s.certificate(), "--token=" + s.token,
	}, args...)...)
}

func (s *server) kubectl(t *testing.T, args ...string) {
	t.Helper()
	if output, err := s.kubectlCommand(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("kubectl %q: %v\n%s", args, err, output)
	}
}
