package main

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

func pushCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "push REGISTRY/REPOSITORY:TAG",
		Short: "Push a new image to the sandbox's registry",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if !strings.HasPrefix(args[0], "127.0.0.1:") {
				return fmt.Errorf("%s is not in a sandbox registry: start the name with $REGISTRY", args[0])
			}
			image, err := registry.NewImage(rand.Text(), imageOptions(command.Flags())...)
			if err != nil {
				return err
			}
			digest, err := registry.Push(args[0], image)
			if err == nil {
				fmt.Println("pushed", digest)
			}
			return err
		},
	}
	for _, option := range registry.ImageOptions {
		if option.TakesValue {
			command.Flags().String(option.Name, "", option.Usage)
		} else {
			command.Flags().Bool(option.Name, false, option.Usage)
		}
	}
	return command
}

// imageOptions spells the flags that were given as registry.NewImage takes them.
func imageOptions(flags *pflag.FlagSet) []string {
	var words []string
	for _, option := range registry.ImageOptions {
		flag := flags.Lookup(option.Name)
		if option.TakesValue && flag.Changed {
			words = append(words, option.Name+"="+flag.Value.String())
		} else if flag.Value.String() == "true" {
			words = append(words, option.Name)
		}
	}
	return words
}
