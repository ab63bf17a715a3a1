package export

import (
	"fmt"
	"strings"

	"analyst"
	"analyst/internal/analysis/change"
)

// Drivers has Markdown for each change that the answer rests on and does not itself spell out. The superseded ones
// follow, by name only.
func Drivers(inv analyst.Investigation) []string {
	var standing, superseded []string
	for _, explained := range inv.Changes {
		if explained.Superseded {
			line := fmt.Sprintf("The answer does not rest on the drivers from %s, so they are left out.", explained.QueryID)
			superseded = append(superseded, line)
		} else if described := change.Describe(explained); !strings.Contains(inv.Answer, described) {
			standing = append(standing, fmt.Sprintf("## Drivers, from %s\n\n%s", explained.QueryID, described))
		}
	}
	return append(standing, superseded...)
}
