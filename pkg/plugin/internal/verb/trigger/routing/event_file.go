package routing

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	strictjson "sigs.k8s.io/json"
)

const maxEventBytes = 16 << 20

// ReadAttributes returns those of a CloudEvent in JSON, as text.
func ReadAttributes(source io.Reader) (map[string]string, error) {
	decoded := transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxEventBytes+1))
	switch text = bytes.TrimSpace(text); {
	case err != nil:
		return nil, err
	case len(text) == 0:
		return nil, errors.New("it is empty")
	case len(text) >= maxEventBytes:
		return nil, errors.New("it is larger than 16 MiB")
	case text[0] != '{' || !utf8.Valid(text):
		return nil, errors.New("it is not one event as a JSON object")
	}
	var members map[string]json.RawMessage
	repeats, err := strictjson.UnmarshalStrict(text, &members)
	if err = cmp.Or(err, cmp.Or(repeats...)); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	attributes := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name := strings.ToLower(key)
		if name == "data" || name == "data_base64" || string(members[key]) == "null" {
			continue
		}
		if _, repeated := attributes[name]; repeated {
			return nil, fmt.Errorf("%.40q is given twice", name)
		}
		if attributes[name], err = asText(name, members[key]); err != nil {
			return nil, err
		}
	}
	return attributes, nil
}

// asText spells a value as a header of binary mode does.
func asText(name string, raw json.RawMessage) (string, error) {
	var value any
	err := json.Unmarshal(raw, &value)
	switch value := value.(type) {
	case string, bool:
		return fmt.Sprint(value), err
	case float64:
		if name == "specversion" {
			return string(raw), nil
		}
		if value == float64(int32(value)) {
			return fmt.Sprint(int32(value)), nil
		}
	}
	return "", fmt.Errorf("%.40q must be a string, a boolean or a whole number of 32 bits", name)
}
