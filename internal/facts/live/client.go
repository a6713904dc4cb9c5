// Package live reads a running cluster into a snapshot. It is the only code that
// talks to a cluster, and it sends nothing but GET.
package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the one auth provider that kubectl still has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	requestTimeout = time.Minute
	parallel       = 8 // requests at a time
)

// A Client reads one cluster.
type Client struct {
	Context string // its name in the kubeconfig

	server string
	rest   *rest.RESTClient
}

// Connect picks a cluster as kubectl does; either argument may be empty. Unlike
// kubectl, it never falls back on localhost or on the cluster that it runs in.
func Connect(kubeconfig, contextName string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they copy files in the user's home
	loaded, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	contextName = cmp.Or(contextName, loaded.CurrentContext)
	if contextName == "" {
		return nil, errors.New("no kubeconfig selects a cluster; set KUBECONFIG, or pass --kubeconfig or --context")
	}
	if loaded.Contexts[contextName] == nil {
		return nil, fmt.Errorf("the kubeconfig has no context %q; `kubectl config get-contexts` lists them", contextName)
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*loaded, contextName, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("kubeconfig context %s: %w", contextName, err)
	}

	statusOnly := runtime.NewScheme()
	metav1.AddToGroupVersion(statusOnly, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(statusOnly).WithoutConversion()
	config.UserAgent, config.Timeout, config.WarningHandler = "ensemblectl", requestTimeout, rest.NoWarnings{}
	config.QPS = -1 // parallel bounds the load, and the client obeys Retry-After
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("kubeconfig context %s: %w", contextName, err)
	}
	return &Client{Context: contextName, server: config.Host, rest: client}, nil
}

func (c *Client) request(path string) *rest.Request {
	return c.rest.Get().AbsPath(path).SetHeader("Accept", "application/json")
}

// send decodes the answer to a request.
func send[T any](ctx context.Context, request *rest.Request) (answer T, err error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return answer, fmt.Errorf("read %s: %w", request.URL().Path, err)
	}
	body, _ := result.Raw() // its error is the one above
	if json.Unmarshal(body, &answer) != nil {
		return answer, fmt.Errorf("read %s: the answer is not that of a Kubernetes API server", request.URL().Path)
	}
	return answer, nil
}
