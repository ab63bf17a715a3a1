package export

import (
	"fmt"
	"strings"

	"analyst"
)

// Definitions has a plain sentence for each governed metric that a query was compiled from.
func Definitions(query analyst.Query) (sentences []string) {
	for _, metric := range query.Metrics {
		sentence := fmt.Sprintf("Governed metric %s: %s. %s", metric.Name, metric.Definition, metric.Description)
		sentences = append(sentences, strings.TrimSpace(analyst.OneLine(sentence)))
	}
	return sentences
}
