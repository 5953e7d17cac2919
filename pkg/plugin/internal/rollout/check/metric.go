package check

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// notANumber is the Value of a ratio while there is no traffic.
const notANumber = "NaN"

// variables returns what a query can name. Each is escaped for a string in double quotes, and ${pods} for a regexp.
func variables(subject Subject) map[string]string {
	var pods []string
	for _, pod := range subject.Pods {
		// A dot is the only character of a pod's name that means something in a regexp.
		pods = append(pods, strings.ReplaceAll(inQuotes(pod.Name), ".", "[.]"))
	}
	return map[string]string{
		"pods":      strings.Join(pods, "|"),
		"window":    fmt.Sprintf("%ds", int(subject.Window.Seconds())),
		"namespace": inQuotes(subject.Workload.Namespace),
		"workload":  inQuotes(subject.Workload.Name),
	}
}

func inQuotes(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func (m Metric) expand(subject Subject) string {
	values := variables(subject)
	return variable.ReplaceAllStringFunc(m.Query, func(match string) string {
		return values[variable.FindStringSubmatch(match)[1]]
	})
}

// tellsPodsApart is false for a query that gives the same value for the old pods as for the new.
func (m Metric) tellsPodsApart() bool { return strings.Contains(m.Query, "${pods}") }

func (r *Runner) query(ctx context.Context, c Check, subject Subject) Result {
	result := c.result()
	result.Query = c.Metric.expand(subject)
	server, err := r.Prometheus.connect(r.client)
	if err != nil {
		return result.because(Unknown, "%s", withoutURL(err))
	}
	// Without a time, the server goes by its own clock.
	value, warnings, err := server.Query(ctx, result.Query, time.Time{})
	switch {
	case err != nil:
		return result.because(Unknown, "Prometheus could not be asked: %s", explainQueryError(err))
	case len(warnings) > 0:
		return result.because(Unknown, "the data may be partial, as Prometheus warns: %.200s", warnings[0])
	default:
		return c.Metric.judge(result, value)
	}
}

func (m Metric) judge(result Result, answer model.Value) Result {
	sample, problem := oneValue(answer)
	if problem != "" {
		return result.because(Unknown, "%s", problem)
	}
	result.Value = sample.String()
	switch value := float64(sample); {
	case math.IsNaN(value):
		return result.because(Unknown, "its value is %s, as that of a ratio is without traffic", notANumber)
	case math.IsInf(value, 0):
		return result.because(Unknown, "its value is %s", result.Value)
	case m.Max != nil && value > *m.Max:
		return result.because(Failed, "its value is %g, above the max of %g", value, *m.Max)
	case m.Min != nil && value < *m.Min:
		return result.because(Failed, "its value is %g, below the min of %g", value, *m.Min)
	default:
		return result.because(Passed, "its value is %g", value)
	}
}

func oneValue(answer model.Value) (_ model.SampleValue, problem string) {
	if scalar, isScalar := answer.(*model.Scalar); isScalar {
		return scalar.Value, ""
	}
	switch vector, isVector := answer.(model.Vector); {
	case !isVector:
		return 0, "the query gives a range or a string, and not one value"
	case len(vector) == 0:
		return 0, "the query gives no series"
	case len(vector) > 1:
		return 0, fmt.Sprintf("the query gives %d series, and must give one, as sum or max does", len(vector))
	case vector[0].Histogram != nil:
		return 0, "the query gives a histogram, and not one value"
	default:
		return vector[0].Value, ""
	}
}
