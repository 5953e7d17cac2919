package plugin

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// parserName is the part of a flag's error that speaks of Go rather than of the flag.
var parserName = regexp.MustCompile(`strconv\.\w+: parsing ".*": `)

func explainFlagError(command *cobra.Command, err error) error {
	message := parserName.ReplaceAllString(err.Error(), "")
	if unknown, isUnknown := errors.AsType[*pflag.NotExistError](err); isUnknown {
		if similar := similarFlags(command.Flags(), unknown.GetSpecifiedName()); len(similar) > 0 {
			message += fmt.Sprintf("; did you mean %s?", strings.Join(similar, " or "))
		}
	}
	return fmt.Errorf("%s\nSee '%s --help' for usage", message, command.CommandPath())
}

// similarFlags returns those that start with a name, or are a slip of the finger from it.
func similarFlags(flags *pflag.FlagSet, name string) (similar []string) {
	const shortest, mostSlips = 4, 2
	flags.VisitAll(func(flag *pflag.Flag) {
		near := strings.HasPrefix(flag.Name, name) || levenshtein.ComputeDistance(flag.Name, name) <= mostSlips
		if near && len(name) >= shortest && len(flag.Name) >= shortest && !flag.Hidden {
			similar = append(similar, "--"+flag.Name)
		}
	})
	return similar
}
