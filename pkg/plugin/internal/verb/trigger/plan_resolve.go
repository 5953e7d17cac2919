package trigger

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// The errors here end up in status, and so are worded exactly as the controller's: it rewrites any that differ.

// resolve returns the address of a sink whose target could be read.
func (s sink) resolve(domain string) (address, error) {
	relative, err := url.Parse(s.URI)
	switch {
	case err != nil:
		return address{}, err
	case s.Ref == nil && s.URI == "":
		return address{}, errors.New("destination missing Ref and URI, expected at least one")
	case s.Ref == nil && (relative.Scheme == "" || relative.Host == ""):
		return address{}, fmt.Errorf("URI is not absolute (both scheme and host should be non-empty): %q", s.URI)
	case s.Ref == nil:
		return address{URL: relative.String(), CACerts: s.CACerts, Audience: s.Audience}, nil
	}
	found, base, err := s.targetAddress(domain)
	if err != nil {
		return address{}, err
	}
	if relative.IsAbs() {
		return address{}, errors.New("absolute URI is not allowed when Ref or [apiVersion, kind, name] exists")
	}
	if s.URI != "" {
		base = base.ResolveReference(relative)
	}
	found.URL = base.String()
	if ptr.Deref(s.CACerts, "") != "" {
		found.CACerts = s.CACerts
	}
	if ptr.Deref(s.Audience, "") != "" {
		found.Audience = s.Audience
	}
	return found, nil
}

func (s sink) secure() bool { return ptr.Deref(s.CACerts, "") != "" }

func (s sink) isCoreService() bool { return s.target.Exists() && s.target.Is(cluster.Services) }

func (s sink) targetAddress(domain string) (address, *url.URL, error) {
	ref := s.Ref
	resource := typeOf(s.Ref.ref()).Resource
	switch {
	case s.target.notServed:
		return address{}, nil, fmt.Errorf(
			"failed to get lister for %s: the server could not find the requested resource", resource)
	case !s.target.Exists():
		return address{}, nil, fmt.Errorf("failed to get object %s/%s: %s %q not found",
			ref.Namespace, ref.Name, resource.GroupResource(), ref.Name)
	case s.isCoreService():
		base := &url.URL{
			Scheme: "http",
			Host:   fmt.Sprintf("%s.%s.svc.%s", ref.Name, ref.Namespace, cmp.Or(domain, "cluster.local")),
		}
		if s.secure() {
			base.Scheme = "https"
		}
		return address{}, base, nil
	}
	described := fmt.Sprintf("Kind = %s, Namespace = %s, Name = %s, APIVersion = %s, Group = %s, Address = %s",
		ref.Kind, ref.Namespace, ref.Name, ref.APIVersion, ref.Group, ref.Address)
	found := s.target.status.Address
	if listed := s.target.status.Addresses; len(listed) > 0 {
		i := slices.IndexFunc(listed, func(a address) bool { return ref.Address == "" || a.Name == ref.Address })
		if i < 0 {
			return address{}, nil, fmt.Errorf("address with name %q not found for %s", ref.Address, described)
		}
		found = &listed[i]
	}
	if found == nil {
		return address{}, nil, fmt.Errorf("address not set for %s", described)
	}
	if found.URL == "" {
		return address{}, nil, fmt.Errorf("URL missing in address of %s", described)
	}
	base, err := url.Parse(found.URL)
	if err != nil || base.Host == "" {
		return address{}, nil, fmt.Errorf("hostname missing in address of %s", described)
	}
	return *found, base, nil
}
