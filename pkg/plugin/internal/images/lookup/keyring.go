package lookup

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// ReadKeyring gathers the pod's pull secrets, or else its service account's. What cannot
// be read is no failure: the image may be public, or the user may have credentials of their own.
func ReadKeyring(ctx context.Context, reads cluster.Reader, w workload.Workload) registry.Keyring {
	var keyring registry.Keyring
	names := w.Template.Spec.ImagePullSecrets
	if len(names) == 0 {
		name := cmp.Or(w.Template.Spec.ServiceAccountName, "default")
		var err error
		names, err = readPullSecretNames(ctx, reads, cluster.ServiceAccounts.Ref(w.GetNamespace(), name))
		if err != nil && !apierrors.IsNotFound(err) {
			keyring.Missing("service account "+name, unreadable(err))
		}
	}
	for _, ref := range names {
		secret, err := cluster.As[corev1.Secret](reads.GetAlone(ctx, cluster.Secrets.Resource, w.GetNamespace(),
			ref.Name))
		if err == nil {
			keyring.Add(secret)
		} else {
			keyring.Missing("secret "+ref.Name, unreadable(err))
		}
	}
	return keyring
}

type accountKey cluster.Ref

// readPullSecretNames decodes a service account once, however many workloads run as it.
func readPullSecretNames(
	ctx context.Context, reads cluster.Reader, account cluster.Ref,
) ([]corev1.LocalObjectReference, error) {
	return cluster.Derive(reads, accountKey(account), func() ([]corev1.LocalObjectReference, error) {
		object, err := reads.Get(ctx, cluster.ServiceAccounts.Resource, account.Namespace, account.Name)
		decoded, err := cluster.As[corev1.ServiceAccount](object, err)
		return decoded.ImagePullSecrets, err
	})
}

func unreadable(err error) string {
	switch {
	case apierrors.IsNotFound(err):
		return "it does not exist"
	case apierrors.IsForbidden(err):
		return "you may not read it"
	default:
		return "it could not be read"
	}
}
