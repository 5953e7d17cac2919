package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/expose"
)

type exposeFlags struct {
	commonFlags
	spec                             expose.Spec
	settings                         expose.IngressSettings
	ports, ingressPorts, annotations []string
	serviceType, specFile            string
	delete, forward                  bool
}

func newExposeJobCommand(env environment) *cobra.Command {
	f := &exposeFlags{}
	command := &cobra.Command{
		Use:   "expose-job (NAME | TYPE/NAME... | --all | -l LABELS)",
		Short: "Make Services, Ingresses and routes for a Job's ports",
		Long: `Make the Services, and the Ingresses or HTTPRoutes, that reach the ports of a
Job or Pod. They belong to it and go when it goes. Running the verb again
changes only what differs, and removes what is no longer asked for.

What no flag says comes from the annotation kubectl-deploy/expose, if any.`,
		Example: `  # One ClusterIP Service for every declared port
  kubectl deploy expose-job job/train

  # Reach the ports from this machine, and make nothing
  kubectl deploy expose-job job/train --forward

  # A host name with TLS for the dashboard
  kubectl deploy expose-job train --ingress 6006 --domain example.com --tls

  # Let the workers of an Indexed Job find each other before they are ready
  kubectl deploy expose-job mpi --type Headless --per-index --publish-not-ready

  # Use the services and ingress of an Armada job file
  kubectl deploy expose-job job/spark --spec job.yaml --domain jobs.example.com`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
	}
	f.addTo(command)
	command.ValidArgsFunction = completeObjects(env, cluster.Jobs, cluster.Pods)
	completeValues(command, "type", "ClusterIP", "NodePort", "Headless", "LoadBalancer")
	return command
}

func (f *exposeFlags) addTo(command *cobra.Command) {
	f.commonFlags.addTo(command)
	f.watch.addTo(command)
	flags := command.Flags()
	flags.StringSliceVar(&f.ports, "port", nil, "Put this `PORT`, by number or name, on the Service (repeatable)")
	flags.StringVar(&f.serviceType, "type", "",
		"The Service's `TYPE`: ClusterIP (the default), NodePort, Headless or LoadBalancer")
	flags.StringSliceVar(&f.ingressPorts, "ingress", nil, "Give this `PORT` a host name (repeatable)")
	flags.StringVar(&f.spec.Domain, "domain", "", "Host names are CONTAINER-PORT-JOB.NAMESPACE.`DOMAIN`")
	flags.BoolVar(&f.settings.TLS, "tls", false, "Serve the host names with TLS")
	flags.StringVar(&f.settings.CertName, "tls-secret", "",
		"The `NAME` of the certificate's secret, if not NAMESPACE-ingress-tls-certificate; implies --tls")
	flags.StringVar(&f.spec.IngressClass, "ingress-class", "",
		"The `NAME` of the IngressClass, if not the cluster's default")
	flags.StringArrayVar(&f.annotations, "annotation", nil, "Put `KEY=VALUE` on the Ingresses or routes (repeatable)")
	flags.StringVar(&f.spec.Gateway, "gateway", "",
		"Make HTTPRoutes for the Gateway `[NAMESPACE/]NAME` in place of Ingresses")
	flags.BoolVar(&f.spec.PublishNotReady, "publish-not-ready", false, "Count pods as endpoints before they are ready")
	flags.BoolVar(&f.spec.PerIndex, "per-index", false,
		"Give each index of an Indexed Job its own Services and host names")
	flags.StringVar(&f.specFile, "spec", "", "Read services and ingress from this YAML or JSON `FILE`; - is stdin")
	flags.BoolVar(&f.forward, "forward", false,
		"Forward the ports to this machine until the Job ends; alone it makes nothing")
	flags.BoolVar(&f.delete, "delete", false, "Remove what was made")
	f.wait.addTo(flags, "every Service has a ready endpoint, and every route is accepted")
}

func (f *exposeFlags) run(env environment, command *cobra.Command, args []string) error {
	request, err := f.toRequest(env.In, command)
	if err != nil {
		return err
	}
	if err := checkForwardFlags(command.Flags()); err != nil && f.forward {
		return err
	}
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	if f.forward {
		creates := slices.ContainsFunc(creatingFlags, command.Flags().Changed)
		return f.forwardPorts(command.Context(), s, expose.Verb(s.selection, request), creates)
	}
	newVerb := func(fleet.Member) run.Verb[expose.Data] { return expose.Verb(s.selection, request) }
	return execute(command.Context(), s, newVerb, expose.View)
}

func (f *exposeFlags) toRequest(stdin io.Reader, command *cobra.Command) (expose.Options, error) {
	spec, specErr := f.toSpec(stdin)
	settings, settingsErr := f.toSettings()
	if err := cmp.Or(specErr, settingsErr, f.watch.validate(command, "delete")); err != nil {
		return expose.Options{}, err
	}
	request := expose.Options{
		Spec:          spec,
		Settings:      settings,
		Delete:        f.delete,
		Searched:      f.selection.Searches(),
		OnlyAnnotated: f.watch.enabled && f.selection.Searches(),
		Wait:          f.wait.requested(),
	}
	given := command.Flags().Changed
	request.Off.TLS = given("tls") && !f.settings.TLS
	request.Off.PerIndex = given("per-index") && !f.spec.PerIndex
	request.Off.PublishNotReady = given("publish-not-ready") && !f.spec.PublishNotReady
	if f.delete && spec.ListsPorts() {
		return request, errors.New("--delete removes everything that was made; to drop one port, ask again without it")
	}
	return request, nil
}

func (f *exposeFlags) toSpec(stdin io.Reader) (expose.Spec, error) {
	spec := f.spec
	spec.Domain = expose.NormalDomain(spec.Domain)
	ports, portsErr := parsePorts("--port", f.ports)
	hosted, hostedErr := parsePorts("--ingress", f.ingressPorts)
	kind, kindErr := expose.ParseServiceType(cmp.Or(f.serviceType, string(expose.ClusterIP)))
	if len(ports) > 0 || f.serviceType != "" {
		spec.Services = []expose.ServiceEntry{{Type: kind, Ports: ports}}
	}
	if len(hosted) > 0 {
		spec.Ingress = []expose.IngressEntry{{Ports: hosted, Inherits: true}}
	}
	switch err := cmp.Or(portsErr, hostedErr, kindErr, spec.Validate()); {
	case err != nil || f.specFile == "":
		return spec, err
	case spec.ListsPorts():
		return spec, errors.New("--spec cannot be combined with --port, --type or --ingress")
	case f.specFile == "-" && slices.Contains(f.selection.Files.Filenames, "-"):
		return spec, errors.New("--spec and -f cannot both read stdin")
	}
	fromFile, err := readInput(f.specFile, stdin, expose.ParseSpec)
	if err != nil {
		return spec, fmt.Errorf("--spec %s: %w", f.specFile, err)
	}
	return spec.Over(fromFile), nil
}

func parsePorts(flag string, texts []string) ([]intstr.IntOrString, error) {
	ports := make([]intstr.IntOrString, len(texts))
	for i, text := range texts {
		var err error
		if ports[i], err = expose.ParsePort(text); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return ports, nil
}

func (f *exposeFlags) toSettings() (expose.IngressSettings, error) {
	settings := f.settings
	settings.TLS = settings.TLS || settings.CertName != ""
	settings.Annotations = map[string]string{}
	for _, annotation := range f.annotations {
		key, value, paired := strings.Cut(annotation, "=")
		if !paired {
			return settings, fmt.Errorf("--annotation takes KEY=VALUE, not %q", annotation)
		}
		settings.Annotations[key] = value
	}
	return settings, settings.Validate()
}
