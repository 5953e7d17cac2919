package plugin

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/signature"
)

// gateFlags say what an image must be before it ships.
type gateFlags struct {
	signers signature.Options
	minAge  time.Duration
	ageFrom string
}

const (
	ageFromFirstSeen = "first-seen"
	ageFromCreated   = "created"
)

func (f *gateFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	markAs(gateMark, flags, func() {
		flags.StringArrayVar(&f.signers.KeyFiles, "verify-key", nil,
			"Ship only images that are signed with the public key in this `FILE` (repeatable)")
		flags.StringVar(&f.signers.Identity, "verify-identity", "",
			"Ship only images with a keyless signature by exactly this `IDENTITY`")
		flags.StringVar(&f.signers.Issuer, "verify-issuer", "", "The `URL` of that identity's OIDC issuer")
		flags.StringVar(&f.signers.TrustedRootFile, "trusted-root", "",
			"Check keyless signatures against this `FILE` in place of Sigstore's public root")
		flags.DurationVar(&f.minAge, "min-age", 0, "Ship only images that are at least this old, such as 72h")
		flags.StringVar(&f.ageFrom, "age-from", ageFromFirstSeen,
			"The `MOMENT` that the age runs from: first-seen, or created to trust the image's own date")
	})
	completeValues(command, "age-from", ageFromFirstSeen, ageFromCreated)
}

// toGates gives the zero value for a verb that has not added the flags.
func (f *gateFlags) toGates(flags *pflag.FlagSet) (gates gate.Gates, err error) {
	switch {
	case f.minAge < 0:
		return gates, errors.New("--min-age cannot be negative")
	case flags.Changed("age-from") && f.ageFrom != ageFromFirstSeen && f.ageFrom != ageFromCreated:
		return gates, fmt.Errorf("--age-from must be %s or %s, not %q", ageFromFirstSeen, ageFromCreated, f.ageFrom)
	case flags.Changed("age-from") && !flags.Changed("min-age"):
		return gates, errors.New("--age-from needs --min-age")
	}
	gates.MinAge, gates.TrustCreated = f.minAge, f.ageFrom == ageFromCreated
	gates.Force, _ = flags.GetBool("force") // Not every verb has it.
	gates.Signed, err = signature.New(f.signers)
	return gates, err
}
