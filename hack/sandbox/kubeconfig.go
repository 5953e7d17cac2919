package sandbox

import (
	"cmp"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// AddContext copies the current context of the kubeconfig in from, with its cluster and user, under a new name.
func AddContext(kubeconfig, name, from string) error {
	into, intoErr := clientcmd.LoadFromFile(kubeconfig)
	source, sourceErr := clientcmd.LoadFromFile(from)
	if err := cmp.Or(intoErr, sourceErr); err != nil {
		return err
	}
	current := source.Contexts[source.CurrentContext]
	into.Clusters[name] = source.Clusters[current.Cluster]
	into.AuthInfos[name] = source.AuthInfos[current.AuthInfo]
	into.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name, Namespace: current.Namespace}
	return clientcmd.WriteToFile(*into, kubeconfig)
}
