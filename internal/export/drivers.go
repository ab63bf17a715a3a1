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
			superseded = append(superseded, explained.QueryID)
		} else if described := change.Describe(explained); !strings.Contains(inv.Answer, described) {
			standing = append(standing, fmt.Sprintf("## Drivers, from %s\n\n%s", explained.QueryID, described))
		}
	}
	if len(superseded) == 0 {
		return standing
	}
	names := strings.Join(superseded, ", ")
	return append(standing, "The answer does not rest on the drivers from "+names+", so they are left out.")
}
