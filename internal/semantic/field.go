package semantic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// metricTime stands for the time that dates each metric's rows.
	metricTime = "metric_time"
	partPrefix = "extract_"
)

// field is something that a query groups or filters by.
type field struct {
	// name is metricTime, or that of an attribute.
	name string
	// A time has one of these, unless it is wanted as it is stored.
	grain  Grain
	custom string
	part   string

	// metric is set for one in a filter. It is computed by per, and joined by name.
	metric *metric
	per    string

	// asText gives the values as text. If there are any in only, all the others count as one.
	asText bool
	only   []string
}

// label is the name of its column.
func (f field) label() string {
	switch {
	case f.part != "":
		return f.name + separator + partPrefix + f.part
	case f.isPeriod():
		return f.name + separator + string(f.grain) + f.custom
	case f.metric != nil:
		return f.per + separator + f.metric.Name
	}
	return f.name
}

func (f field) isPeriod() bool { return f.grain != "" || f.custom != "" || f.part != "" }

func (f field) isAmong(fields []field) bool {
	return slices.ContainsFunc(fields, func(other field) bool { return other.label() == f.label() })
}

// scope is some simple metrics, which a query can group by what all of them have.
type scope []*metric

func (s scope) with(more scope) scope {
	for _, m := range more {
		if !slices.Contains(s, m) {
			s = append(slices.Clip(s), m)
		}
	}
	return s
}

// attribute returns nil if the metric has none of that name.
func (m *metric) attribute(name string) *attribute {
	if name == metricTime {
		return m.time
	}
	return m.source.attributes()[name]
}

func (s scope) has(name string) bool {
	return !slices.ContainsFunc(s, func(m *metric) bool { return m.attribute(name) == nil })
}

// names are all that it has, in order.
func (s scope) names() []string {
	names := append(slices.Sorted(maps.Keys(s[0].source.attributes())), metricTime)
	return slices.DeleteFunc(names, func(name string) bool { return !s.has(name) })
}

// grainsOf returns the grain that a time steps in for all of them, and the finest that can be asked for.
func (s scope) grainsOf(name string) (grain, finest Grain) {
	for _, m := range s {
		a := m.attribute(name)
		if a == nil || a.Grain == "" {
			return "", ""
		}
		grain, finest = coarser(grain, a.Grain), coarser(finest, a.finest)
	}
	return grain, finest
}

// grain is that of their own time.
func (s scope) grain() Grain {
	grain, _ := s.grainsOf(metricTime)
	return cmp.Or(grain, Day)
}

// isOwnTime reports whether a field is a period of the time that dates the rows of them all.
func (s scope) isOwnTime(f field) bool {
	return f.isPeriod() && !slices.ContainsFunc(s, func(m *metric) bool { return !m.attribute(f.name).isSame(m.time) })
}

func (a *attribute) isSame(other *attribute) bool {
	return a != nil && other != nil && a.column == other.column && slices.Equal(a.path, other.path)
}

func (s scope) ownTimes(fields []field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return !s.isOwnTime(f) })
}

// field finds what a name means. A time without a grain gets its own, and metric_time the default or a day.
func (s scope) field(asked string, defaultGrain Grain) (field, error) {
	asked = strings.ToLower(strings.TrimSpace(asked))
	name, err := s.complete(asked)
	ending := ""
	if cut := strings.LastIndex(asked, separator); name == "" && err == nil && cut > 0 {
		ending = asked[cut+len(separator):]
		name, err = s.complete(asked[:cut])
	}
	if err != nil {
		return field{}, err
	}

	grain, finest := s.grainsOf(name)
	switch {
	case name == "", grain == "" && ending != "":
		return field{}, s.noSuchName(asked)
	case ending != "":
		return s.periodOf(name, ending, finest)
	case name == metricTime:
		grain = coarser(grain, cmp.Or(defaultGrain, Day))
	}
	return field{name: name, grain: grain}, nil
}

// complete lets a name go without the start of its path, if it needs no join or one path is the shortest.
// It is empty if none fits.
func (s scope) complete(asked string) (string, error) {
	fitting := []string{asked}
	if !s.has(asked) {
		fitting = slices.DeleteFunc(s.names(), func(name string) bool { return !strings.HasSuffix(name, separator+asked) })
	}
	if len(fitting) == 0 {
		return "", nil
	}

	length := func(name string) int {
		if !slices.ContainsFunc(s, func(m *metric) bool { return len(m.attribute(name).path) > 0 }) {
			return 0
		}
		return strings.Count(name, separator)
	}
	slices.SortStableFunc(fitting, func(a, b string) int { return length(a) - length(b) })
	name := fitting[0]
	rivals := slices.DeleteFunc(fitting[1:], func(other string) bool {
		return length(other) > length(name) || s[0].attribute(other).isSame(s[0].attribute(name))
	})
	if len(rivals) > 0 {
		return "", invalid("%s may be %s or %s; name one", asked, name, strings.Join(rivals, " or "))
	}

	for _, m := range s {
		if a := m.attribute(name); a.rival != nil {
			return "", invalid("%s is ambiguous: it can be joined in two ways, to %s and to %s", name, a.owner.name, a.rival.name)
		}
	}
	return name, nil
}

func (s scope) periodOf(name, ending string, finest Grain) (field, error) {
	f := field{name: name}
	needed := Grain(ending)
	if part, isPart := strings.CutPrefix(ending, partPrefix); isPart && slices.Contains(dateParts, part) {
		f.part, needed = part, Grain(part)
		if !needed.isStandard() {
			needed = Day
		}
	} else if needed.isStandard() {
		f.grain = needed
	} else if calendar := s[0].calendarWith(ending); calendar != nil {
		f.custom, needed = ending, calendar.Grain
	} else {
		return f, invalid("%s has no grain %q; it has %s, and %s with %s", name, ending,
			strings.Join(s.grainNames(name), ", "), partPrefix, strings.Join(dateParts, ", "))
	}

	if needed.finerThan(finest) {
		return f, invalid("%s is kept by the %s, so it cannot be had by %s", name, finest, ending)
	}
	return f, nil
}

// grainNames are those that a time can be grouped by.
func (s scope) grainNames(name string) (names []string) {
	_, finest := s.grainsOf(name)
	for _, grain := range grains {
		if !grain.finerThan(finest) {
			names = append(names, string(grain))
		}
	}
	for _, calendar := range s[0].calendars {
		if !calendar.Grain.finerThan(finest) {
			names = append(names, slices.Sorted(maps.Keys(calendar.Custom))...)
		}
	}
	return names
}

func (s scope) noSuchName(asked string) error {
	withoutGrain := asked
	if cut := strings.LastIndex(asked, separator); cut > 0 && Grain(asked[cut+len(separator):]).isStandard() {
		withoutGrain = asked[:cut]
	}
	for _, m := range s {
		if withoutGrain == metricTime && m.time == nil {
			return invalid("%s has no time, so it cannot be grouped or filtered by one", m.Name)
		}
	}

	if ParseGrain(asked).isStandard() && s.has(metricTime) {
		return invalid("a grain needs a time, as in %s", metricTime+separator+string(ParseGrain(asked)))
	}

	whose := s[0].Name + " has"
	if len(s) > 1 {
		names := make([]string, len(s))
		for i, m := range s {
			names[i] = m.Name
		}
		whose = strings.Join(names, " and ") + " share"
	}
	return unreadableError{invalid("%s no dimension %q%s", whose, asked, theNearest(withoutGrain, s.listedNames()))}
}

// metricField is a metric within a filter, such as the orders of each customer.
func (s scope) metricField(ref reference, metricNamed func(string) (*metric, error)) (field, error) {
	inner, err := metricNamed(ref.name)
	if err != nil {
		return field{}, fmt.Errorf("the metric %s: %w", ref.name, err)
	}
	if len(ref.per) != 1 {
		return field{}, fmt.Errorf("the metric %s must be grouped by one entity", ref.name)
	}

	per, err := inner.scope.field(ref.per[0], "")
	if err != nil {
		return field{}, err
	}
	entity := inner.scope[0].attribute(per.name)
	if !entity.isEntity {
		return field{}, fmt.Errorf("the metric %s must be grouped by an entity, which %s is not", ref.name, per.name)
	}

	own, err := s.field(entity.Name, "")
	return field{name: own.name, metric: inner, per: per.name}, err
}
