package plugin

import (
	"errors"
	"io"
	"os"
)

// readInput parses the file that a flag names, or stdin for a dash. The caller's error names the file.
func readInput[T any](name string, stdin io.Reader, parse func(io.Reader) (T, error)) (none T, _ error) {
	if name == "-" {
		return parse(stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return none, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	return parse(file)
}
