package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/resource"
)

// HasType reports whether an argument has the form TYPE/NAME.
func HasType(arg string) bool { return strings.Contains(arg, "/") }

// namedStubs returns a stub for each object in TYPE/NAME... or TYPE[,TYPE] NAME...
func (c *Client) namedStubs(args []string) ([]Object, error) {
	if slices.ContainsFunc(args, HasType) {
		return c.typeSlashNameStubs(args)
	}
	types, err := c.typesNamed(args[0])
	// Taking them all for names would turn a mistyped type into a write to an object of another.
	if errors.As(err, new(unknownTypeError)) {
		const advice = "to name several objects, write TYPE/NAME for each"
		return nil, fmt.Errorf("%q is not a type that the cluster serves; %s", args[0], advice)
	}
	var stubs []Object
	for _, t := range types {
		for _, name := range args[1:] {
			stubs = append(stubs, t.Stub(c.Namespace, name))
		}
	}
	return stubs, err
}

func (c *Client) typeSlashNameStubs(args []string) ([]Object, error) {
	var stubs []Object
	for _, arg := range args {
		typeName, name, _ := strings.Cut(arg, "/")
		if typeName == "" || name == "" || strings.Contains(typeName, ",") || strings.Contains(name, "/") {
			return nil, fmt.Errorf("%q is not of the form TYPE/NAME; once one argument has that form, all must", arg)
		}
		t, err := c.typeNamed(typeName)
		if err != nil {
			return nil, err
		}
		stubs = append(stubs, t.Stub(c.Namespace, name))
	}
	return stubs, nil
}

// searchedStubs returns a stub without a name for each type that --all or -l is to search.
func (c *Client) searchedStubs(s Selection) (stubs []Object, err error) {
	types := s.DefaultTypes
	if len(s.Args) > 0 {
		if types, err = c.typesNamed(s.Args[0]); err != nil {
			return nil, err
		}
	}
	namespace := cmp.Or(s.Namespace, c.Namespace)
	if s.AllNamespaces {
		namespace = ""
	}
	for _, t := range types {
		stubs = append(stubs, t.Stub(namespace, ""))
	}
	return stubs, nil
}

// typesNamed resolves a list such as deploy,sts, which may hold categories such as all.
func (c *Client) typesNamed(list string) ([]Type, error) {
	var types []Type
	for _, name := range resource.SplitResourceArgument(list) {
		names := []string{name}
		if _, known := builtInType(name); !known {
			names = resource.SplitResourceArgument(resource.NewBuilder(c.flags).ReplaceAliases(name))
		}
		for _, name := range names {
			t, err := c.typeNamed(name)
			if err != nil {
				return nil, err
			}
			types = append(types, t)
		}
	}
	return types, nil
}

type unknownTypeError string

func (e unknownTypeError) Error() string {
	return fmt.Sprintf("the server doesn't have a resource type %q", string(e))
}

// typeNamed resolves a type as the user spelt it: deploy, Deployment, deployments.v1.apps.
func (c *Client) typeNamed(name string) (Type, error) {
	if t, known := builtInType(name); known {
		return t, nil
	}
	mapper, err := c.flags.ToRESTMapper()
	if err != nil {
		return Type{}, err
	}
	var kind schema.GroupVersionKind
	withVersion, withoutVersion := schema.ParseResourceArg(strings.ToLower(name))
	if withVersion != nil {
		kind, _ = mapper.KindFor(*withVersion) // What looks like a version may be part of the group.
	}
	if kind.Empty() {
		kind, err = mapper.KindFor(withoutVersion.WithVersion(""))
	}
	if meta.IsNoMatchError(err) || name == "" {
		return Type{}, unknownTypeError(name)
	}
	if err != nil {
		return Type{}, err
	}
	return c.typeOfKind(kind)
}

func (c *Client) typeOfKind(kind schema.GroupVersionKind) (Type, error) {
	mapper, err := c.flags.ToRESTMapper()
	if err != nil {
		return Type{}, err
	}
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return Type{}, err
	}
	return Type{
		Resource:      mapping.Resource,
		Kind:          mapping.GroupVersionKind.Kind,
		ClusterScoped: mapping.Scope.Name() != meta.RESTScopeNameNamespace,
	}, nil
}

// shortNames holds the built-in workloads. Their names mean the same on every cluster, so they need no discovery.
var shortNames = map[Type]string{
	Deployments: "deploy", StatefulSets: "sts", DaemonSets: "ds", ReplicaSets: "rs", CronJobs: "cj", Jobs: "job",
}

func builtInType(name string) (Type, bool) {
	for t, short := range shortNames {
		if name == short || name == t.Resource.Resource || name == strings.ToLower(t.Kind) {
			return t, true
		}
	}
	return Type{}, false
}

// IsCalled reports whether kubectl would take a word for the type, as far as that can be told without discovery.
func (t Type) IsCalled(word string) bool {
	words := []string{strings.ToLower(t.Kind), t.Resource.Resource, t.Resource.GroupResource().String()}
	otherShortNames := map[Type]string{DeploymentConfigs: "dc", KnativeServices: "ksvc", ArgoRollouts: "ro"}
	words = append(words, t.Ref("", "").String(), cmp.Or(shortNames[t], otherShortNames[t], words[0]))
	return slices.Contains(words, strings.ToLower(word))
}
