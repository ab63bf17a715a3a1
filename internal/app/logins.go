package app

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"analyst"
	"analyst/internal/warehouse"
)

// Login is one warehouse's settings.
type Login struct {
	Name, URL    string
	ContextPaths []string
	// Schema, if set, is where a table that is named without one is looked for.
	Schema string
}

// Setting is the name of this login's variable among those that start with prefix.
func (l Login) Setting(prefix string) string {
	if l.Name == analyst.DefaultWarehouse {
		return prefix
	}
	return prefix + "_" + strings.ToUpper(l.Name)
}

// Open does not connect yet.
func (l Login) Open(settings WarehouseSettings) (warehouse.Warehouse, error) {
	opened, err := warehouse.Open(warehouse.Config{
		Name: l.Name, URL: l.URL, Schema: l.Schema, Timezone: settings.Zone(), Timeout: settings.QueryTimeout,
		Local: settings.Local,
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.Setting("WAREHOUSE_URL"), err)
	}
	return opened, nil
}

// Logins returns the default warehouse, if it is set, and then those that the environment names.
func (s WarehouseSettings) Logins() (logins []Login, err error) {
	if s.WarehouseURL != "" {
		logins = append(logins, Login{Name: analyst.DefaultWarehouse, URL: s.WarehouseURL, ContextPaths: s.ContextPaths()})
	} else if s.Context != "" {
		return nil, errors.New("DATA_AGENT_CONTEXT is set, but WAREHOUSE_URL is not")
	}

	taken := map[string]bool{analyst.DefaultWarehouse: true}
	for _, variable := range os.Environ() {
		setting, value, _ := strings.Cut(variable, "=")
		suffix, isContext := strings.CutPrefix(setting, "DATA_AGENT_CONTEXT_")
		if isContext && os.Getenv("WAREHOUSE_URL_"+suffix) == "" {
			return nil, fmt.Errorf("%s is set, but WAREHOUSE_URL_%s is not", setting, suffix)
		}
		suffix, isURL := strings.CutPrefix(setting, "WAREHOUSE_URL_")
		if !isURL {
			continue
		}
		name := strings.ToLower(suffix)
		if err := analyst.ValidateWarehouseName(name); err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		if taken[name] {
			return nil, fmt.Errorf("%s: the name %q is taken; the default warehouse is set by WAREHOUSE_URL", setting, name)
		}
		taken[name] = true
		logins = append(logins, Login{Name: name, URL: value, ContextPaths: commaList(os.Getenv("DATA_AGENT_CONTEXT_" + suffix))})
	}
	return logins, nil
}

// ContextPaths are those of the default warehouse.
func (s WarehouseSettings) ContextPaths() []string { return commaList(s.Context) }

func commaList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
