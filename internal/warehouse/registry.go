package warehouse

import (
	"fmt"
	"slices"
	"strings"
)

// Driver opens one kind of warehouse.
type Driver struct {
	// Schemes are those of its URLs, and Example shows a user how to write one.
	Schemes []string
	Example string
	// Open does not connect yet. Its error must not quote the URL, which may hold a password.
	Open func(Config) (Warehouse, error)
}

var drivers []Driver

// Register adds a driver. It is for a driver's init.
func Register(driver Driver) { drivers = append(drivers, driver) }

// Open finds the driver for a URL. It does not connect yet.
func Open(config Config) (Warehouse, error) {
	scheme, _, found := strings.Cut(config.URL, "://")
	var examples []string
	for _, driver := range drivers {
		if found && slices.Contains(driver.Schemes, scheme) {
			return driver.Open(config)
		}
		examples = append(examples, driver.Example)
	}
	return nil, fmt.Errorf("not the URL of a known kind of warehouse: write %s", strings.Join(examples, " or "))
}
