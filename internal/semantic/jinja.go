package semantic

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// reference is one of dbt's Dimension(…), TimeDimension(…), Entity(…) and Metric(…).
type reference struct {
	// name is as a metric query writes it, with its path and its grain.
	name     string
	isMetric bool
	// per are the entities by which a metric in a filter is grouped.
	per        []string
	descending bool
}

const (
	jinjaValue = `(\[[^\]]*\]|'[^']*'|"[^"]*"|\w+)`
	jinjaCall  = `(\w+)\s*\(([^()]*)\)`
)

var (
	jinjaBlock    = regexp.MustCompile(`(?s)\{\{-?(.*?)-?\}\}`)
	jinjaChain    = regexp.MustCompile(`^\s*` + jinjaCall + `(?:\s*\.\s*` + jinjaCall + `)*\s*$`)
	jinjaCalls    = regexp.MustCompile(jinjaCall)
	jinjaArgument = regexp.MustCompile(`(?:(\w+)\s*=\s*)?` + jinjaValue)
	jinjaWord     = regexp.MustCompile(`[\pL\pN_]+`)
)

// jinjaParameters are those of each call, in order.
var jinjaParameters = map[string][]string{
	"Dimension":     {"name", "entity_path"},
	"Entity":        {"entity_name", "entity_path"},
	"TimeDimension": {"time_dimension_name", "time_granularity_name", "entity_path", "descending", "date_part_name"},
	"Metric":        {"metric_name", "group_by"},
	"grain":         {"time_granularity"},
	"date_part":     {"date_part_name"},
	"descending":    {"descending"},
}

// parseReference reads a call with its chain, such as Dimension('order__placed_at').grain('month'). A bare name stands
// for itself, as in a saved query.
func parseReference(text string) (reference, error) {
	if name := strings.TrimSpace(text); oneName.MatchString(name) {
		return reference{name: strings.ToLower(name)}, nil
	}
	given, err := jinjaArguments(text)
	if err != nil {
		return reference{}, err
	}

	names := slices.Concat(given["name"], given["entity_name"], given["time_dimension_name"], given["metric_name"])
	if len(names) != 1 {
		return reference{}, unreadableJinja(text)
	}
	name := strings.Join(append(given["entity_path"], names[0]), separator)
	for _, grain := range slices.Concat(given["time_granularity_name"], given["time_granularity"]) {
		if len(given["date_part_name"]) == 0 && !strings.HasSuffix(name, separator+grain) {
			name += separator + grain
		}
	}
	for _, part := range given["date_part_name"] {
		name += separator + partPrefix + part
	}
	return reference{
		name:       name,
		isMetric:   len(given["metric_name"]) > 0,
		per:        given["group_by"],
		descending: slices.Contains(given["descending"], "true"),
	}, nil
}

// jinjaArguments returns the words given for each parameter, in lower case.
func jinjaArguments(text string) (map[string][]string, error) {
	if !jinjaChain.MatchString(text) {
		return nil, unreadableJinja(text)
	}

	given := map[string][]string{}
	for _, call := range jinjaCalls.FindAllStringSubmatch(text, -1) {
		parameters := jinjaParameters[call[1]]
		isOnlyArguments := strings.Trim(jinjaArgument.ReplaceAllString(call[2], ""), ", \t\r\n") == ""
		if parameters == nil || !isOnlyArguments {
			return nil, unreadableJinja(text)
		}

		for i, argument := range jinjaArgument.FindAllStringSubmatch(call[2], -1) {
			parameter, value := argument[1], argument[2]
			if parameter == "" && i < len(parameters) {
				parameter = parameters[i]
			}
			if !slices.Contains(parameters, parameter) {
				return nil, unreadableJinja(text)
			}
			if value != "None" {
				given[parameter] = jinjaWord.FindAllString(strings.ToLower(value), -1)
			}
		}
	}
	return given, nil
}

func unreadableJinja(text string) error {
	return fmt.Errorf("{{ %.80s }} is not a Dimension, TimeDimension, Entity or Metric that can be read",
		strings.TrimSpace(text))
}

// plainJinja writes each call as the name that a metric query would use.
func plainJinja(sql string) string {
	return jinjaBlock.ReplaceAllStringFunc(sql, func(block string) string {
		ref, err := parseReference(jinjaBlock.FindStringSubmatch(block)[1])
		switch {
		case err != nil:
			return block
		case ref.isMetric:
			return "(" + ref.name + " per " + strings.Join(ref.per, ", ") + ")"
		}
		return ref.name
	})
}
