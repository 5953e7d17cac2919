package routing

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/antlr/antlr4/runtime/Go/antlr"
	cesql "github.com/cloudevents/sdk-go/sql/v2"
	"github.com/cloudevents/sdk-go/sql/v2/gen"
	"github.com/cloudevents/sdk-go/sql/v2/parser"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// The SDK's parser recurses, and its time grows steeply with the operators of an expression.
const (
	maxExpressionBytes = 64 << 10
	maxOperators       = 200
	maxParseTime       = 5 * time.Second
)

var (
	errSyntax     = errors.New("it cannot be parsed")
	errTooComplex = errors.New("it is too complex to evaluate here")
	errCrashes    = errors.New("the CloudEvents SDK crashes on it")
)

// expression is what is known of one CESQL text.
type expression struct {
	cesql.Expression
	err error
	// identifiers are the attributes that it names, and literals its strings.
	identifiers, literals []string
	// mixed says that different logical operators stand side by side without brackets.
	mixed bool
}

// compiled spares Triggers with one expression, and each pass of a watch, from parsing it again.
var compiled concurrent.Memo[string, expression]

func compile(text string) expression {
	found, _ := compiled.Do(text, func() (expression, error) {
		if len(text) > maxExpressionBytes {
			return expression{err: errTooComplex}, nil
		}
		done := make(chan expression, 1)
		go func() { done <- parse(text) }()
		select {
		case e := <-done:
			return e, nil
		case <-time.After(maxParseTime):
			return expression{err: errTooComplex}, nil
		}
	})
	return found
}

func parse(text string) (e expression) {
	// The parser panics on some errors of syntax, which Knative's webhook too reports as such.
	defer func() {
		if recover() != nil {
			e = expression{err: errSyntax}
		}
	}()
	words, operators := e.scan(text)
	if operators > maxOperators {
		e.err = errTooComplex
		return e
	}
	// The SDK would skip a stray character too, but would print it.
	var err error
	if e.Expression, err = parser.Parse(strings.Join(words, " ")); err != nil || e.Expression == nil {
		e.err = errSyntax
	}
	return e
}

// scan returns the tokens of text, and how many of them can add a level to its tree.
func (e *expression) scan(text string) (words []string, operators int) {
	lexer := gen.NewCESQLParserLexer(parser.NewCaseChangingStream(antlr.NewInputStream(text), true))
	lexer.RemoveErrorListeners()
	lastLogic := []int{0} // It has an element for each open bracket.
	for token := lexer.NextToken(); token.GetTokenType() != antlr.TokenEOF; token = lexer.NextToken() {
		word, level := token.GetText(), len(lastLogic)-1
		words = append(words, word)
		switch kind := token.GetTokenType(); kind {
		case gen.CESQLParserLexerIDENTIFIER, gen.CESQLParserLexerIDENTIFIER_WITH_NUMBER:
			e.identifiers = append(e.identifiers, strings.ToLower(word))
		case gen.CESQLParserLexerSQUOTED_STRING_LITERAL, gen.CESQLParserLexerDQUOTED_STRING_LITERAL:
			e.literals = append(e.literals, word[1:len(word)-1])
		case gen.CESQLParserLexerINTEGER_LITERAL:
		case gen.CESQLParserLexerCOMMA:
			lastLogic[level] = 0
		case gen.CESQLParserLexerRR_BRACKET:
			lastLogic = lastLogic[:max(level, 1)]
		case gen.CESQLParserLexerLR_BRACKET:
			lastLogic = append(lastLogic, 0)
			operators++
		case gen.CESQLParserLexerAND, gen.CESQLParserLexerOR, gen.CESQLParserLexerXOR:
			e.mixed = e.mixed || lastLogic[level] != 0 && lastLogic[level] != kind
			lastLogic[level] = kind
			operators++
		default:
			operators++
		}
	}
	return words, operators
}

func (e expression) evaluate(event Event) (value any, err error) {
	defer func() {
		if recover() != nil {
			err = errCrashes
		}
	}()
	return e.Evaluate(event.sdk)
}

// isBoolean tries the expression on an event that has all that it names. Even a failure has the type of a result.
func (e expression) isBoolean() bool {
	attributes := map[string]string{"type": "1", "time": "2020-01-01T00:00:00Z"}
	for _, name := range e.identifiers {
		if _, err := NewEvent(map[string]string{"type": "1", name: "1"}, time.Time{}); err == nil {
			attributes[name] = "1"
		}
	}
	event, _ := NewEvent(attributes, time.Time{}) // Each attribute has been tried.
	value, _ := e.evaluate(event)
	_, isBool := value.(bool)
	return isBool || value == nil
}

func (e Event) query(text string) outcome {
	x := compile(text)
	value, err := any(nil), x.err
	if err == nil {
		value, err = x.evaluate(e)
	}
	decision := Decision{Clause: text, Reason: text, NearMiss: e.nearMissIn(x)}
	switch holds, isBool := value.(bool); {
	case errors.Is(err, errTooComplex), errors.Is(err, errCrashes):
		return outcome{noAnswer, Decision{Clause: text, Reason: fmt.Sprintf("%.80q: %s", text, err)}}
	case err != nil:
		decision.Reason = fmt.Sprintf("%s fails: %s", text, err)
		return outcome{fail, decision}
	case !isBool:
		return outcome{noAnswer, Decision{Clause: text, Reason: text + " is not boolean, on which Knative crashes"}}
	case holds:
		return outcome{pass, decision}
	}
	decision.Reason += " is false"
	var values []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(x.identifiers))) {
		if actual, _ := e.attribute(name); actual != "" {
			values = append(values, fmt.Sprintf("%s is %q", name, actual))
		}
	}
	decision.Actual = strings.Join(values, ", ")
	if len(values) > 0 {
		decision.Reason += ", where " + decision.Actual
	}
	return outcome{fail, decision}
}
