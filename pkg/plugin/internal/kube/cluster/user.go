package cluster

import (
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// userTimeout keeps a question that only feeds a record from holding up a write.
const userTimeout = 5 * time.Second

// User returns the name by which the API server knows the caller, or nothing if it will not say.
func (c *Client) User(ctx context.Context) string {
	name, _ := c.user.Do(struct{}{}, func() (string, error) {
		ctx, cancel := context.WithTimeout(ctx, userTimeout)
		defer cancel()
		name, err := c.reviewSelf(ctx, "v1")
		if apierrors.IsNotFound(err) {
			return c.reviewSelf(ctx, "v1beta1") // Kubernetes 1.27 has only this one.
		}
		return name, err
	})
	return name
}

func (c *Client) reviewSelf(ctx context.Context, version string) (string, error) {
	reviews := NewType(authenticationv1.GroupName+"/"+version, "SelfSubjectReview", "selfsubjectreviews")
	// A review stores nothing. Marking it as a dry run says so to audit logs and read-only gateways.
	reply, err := retryRead(ctx, func() (Object, error) {
		return c.Create(ctx, reviews.Stub("", ""), WriteOptions{DryRun: true})
	})
	review, err := As[authenticationv1.SelfSubjectReview](reply, err)
	return review.Status.UserInfo.Username, err
}
