package knowledge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/semantic"
	"analyst/internal/warehouse"
)

// What the model is told of dimensions is bounded, for all metrics and for one. A wrong name brings the nearest.
const dimensionsBytes, oneListBytes = 2_500, 1_200

// CompiledFor is the index with its metrics and saved queries compiled, as far as the login can read their tables.
func (x *Index) CompiledFor(dialect *warehouse.Dialect) *Index {
	layer := semantic.Bind(x.Written().Semantic, x.Find, dialect)

	var metrics []contextfile.Metric
	for _, listed := range layer.List() {
		told := contextfile.Metric{Name: listed.Name, Pinned: listed.Pinned}
		told.Definition = strings.TrimSpace(listed.Description + " " + contextfile.CompiledMark + listed.Definition + ".")
		if listed.Label != "" {
			told.Extra = map[string]any{"label": listed.Label}
		}
		metrics = append(metrics, told)
	}
	for _, problem := range layer.Problems {
		if problem.Metric != "" && !problem.Unreadable {
			metrics = append(metrics, contextfile.Metric{Name: problem.Metric, Definition: uncompiled})
		}
	}

	var queries []contextfile.ReviewedQuery
	for _, saved := range layer.Saved() {
		queries = append(queries, contextfile.ReviewedQuery{Description: saved.Description, SQL: saved.SQL})
	}

	compiled := indexOf(x.WithCompiled(metrics, queries))
	compiled.Metrics = layer
	return compiled
}

const uncompiled = "The team has defined it, but in a way that cannot be compiled. " +
	"If you compute it in SQL, say that yours may differ from theirs."

// DimensionsOf tells the model what it can group by, for the compiled metrics that a text has told it of.
func (x *Index) DimensionsOf(told string) string {
	places := map[string]int{}
	var names []string
	for _, name := range x.Metrics.Names() {
		if place := strings.Index(told, "\n- "+name+": "); place >= 0 {
			places[name], names = place, append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(places[a], places[b]) })

	var lists []string
	having := map[string][]string{}
	for _, name := range names {
		list := x.dimensionList(name)
		if having[list] == nil {
			lists = append(lists, list)
		}
		having[list] = append(having[list], name)
	}

	var text strings.Builder
	for _, list := range lists {
		if line := fmt.Sprintf("- %s: %s\n", strings.Join(having[list], ", "), list); text.Len()+len(line) <= dimensionsBytes {
			text.WriteString(line)
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return "## Dimensions of the compiled metrics (a__{b, c} stands for a__b and a__c)\n" + text.String() + "\n"
}

func (x *Index) dimensionList(metric string) string {
	kept, _ := x.dimensionLists.Load(metric)
	list, isKept := kept.(string)
	if !isKept {
		list = listDimensions(x.Metrics.Dimensions(metric))
		x.dimensionLists.Store(metric, list)
	}
	return list
}

func listDimensions(dimensions []analyst.Dimension) string {
	var prefixes []string
	endings := map[string][]string{}
	for _, dimension := range dimensions {
		cut := strings.LastIndex(dimension.Name, "__")
		prefix, ending := "", dimension.Name
		if cut > 0 {
			prefix, ending = dimension.Name[:cut+len("__")], dimension.Name[cut+len("__"):]
		}
		if endings[prefix] == nil {
			prefixes = append(prefixes, prefix)
		}
		endings[prefix] = append(endings[prefix], ending)
	}

	groups := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		groups[i] = strings.Join(endings[prefix], ", ")
		if prefix != "" {
			groups[i] = prefix + "{" + groups[i] + "}"
		}
	}
	return analyst.Clip(strings.Join(groups, "; "), oneListBytes)
}
