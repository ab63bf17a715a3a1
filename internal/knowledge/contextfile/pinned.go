package contextfile

import (
	"fmt"
	"strings"
)

// Pinned entries go with every question, so there is a limit to them over all files.
const (
	MaxPinnedBytes  = 8_000
	MaxPinnedTables = 8

	// framingBytes is the most that is written around one text of an entry.
	framingBytes = 16
)

// flag reads true or false as people write them. A missing key is false.
func (e *entry) flag(key string) bool {
	switch strings.ToLower(e.text(key)) {
	case "true", "yes", "on", "1":
		return true
	case "", "false", "no", "off", "0":
	default:
		e.fail("%s must be true or false", key)
	}
	return false
}

// pinned refuses a near miss of the key, which would pass through to the model and pin nothing.
func (e *entry) pinned() bool {
	for key := range e.fields {
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "pin", "pined", "pinned":
			if key != "pinned" {
				e.fail("%q is not a key; did you mean \"pinned\"?", key)
			}
		}
	}
	return e.flag("pinned")
}

// checkPinned refuses more than a briefing has room for, since to drop a pinned entry would break its promise.
func (c *Context) checkPinned() error {
	bytes, tables := 0, 0
	count := func(pinned bool, extra map[string]any, texts ...string) {
		if !pinned {
			return
		}
		bytes += len(Extras(extra))
		for _, text := range texts {
			bytes += len(text) + strings.Count(text, "\n#") + framingBytes
		}
	}
	for _, metric := range c.Metrics {
		count(metric.Pinned, metric.Extra, append([]string{metric.Name, metric.Definition}, metric.Filters...)...)
	}
	for _, metric := range c.Semantic.Metrics {
		count(metric.Pinned, nil, metric.Name, metric.Label, metric.Description, metric.Written(), CompiledMark)
	}
	for _, document := range c.Documents {
		count(document.Pinned, document.Extra, document.Title, document.Text)
	}
	for _, query := range c.Queries {
		count(query.Pinned, query.Extra, query.Description, query.SQL)
	}
	for _, table := range c.Tables {
		if table.Pinned {
			tables++
		}
	}

	switch {
	case bytes > MaxPinnedBytes:
		return fmt.Errorf("the pinned entries take %d bytes; the limit is %d, so unpin or shorten some",
			bytes, MaxPinnedBytes)
	case tables > MaxPinnedTables:
		return fmt.Errorf("%d tables are pinned; the limit is %d", tables, MaxPinnedTables)
	}
	return nil
}
