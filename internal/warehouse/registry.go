package warehouse

import (
	"fmt"
	"slices"
	"strings"

	"analyst/internal/dburl"
)

// Driver opens one kind of warehouse.
type Driver struct {
	// Schemes are those of its URLs, and Example shows a user how to write one.
	Schemes []string
	Example string
	// Claims may be set. It recognises the driver's connection strings that are not URLs.
	Claims func(text string) bool
	// Open does not connect yet. Its error must not quote the URL, which may hold a password.
	Open func(Config) (Warehouse, error)
}

var drivers []Driver

// Register adds a driver. It is for a driver's init.
func Register(driver Driver) { drivers = append(drivers, driver) }

// Open finds the driver for a URL. It does not connect yet.
func Open(config Config) (Warehouse, error) {
	config.URL = dburl.Tidy(config.URL)
	scheme := dburl.Scheme(config.URL)
	var examples []string
	for _, driver := range drivers {
		if slices.Contains(driver.Schemes, scheme) || driver.Claims != nil && driver.Claims(config.URL) {
			return driver.Open(config)
		}
		examples = append(examples, driver.Example)
	}

	slices.Sort(examples)
	known := "write one of\n  " + strings.Join(examples, "\n  ")
	if scheme != "" {
		return nil, fmt.Errorf("%s is not a known kind of warehouse: %s", scheme, known)
	}
	return nil, fmt.Errorf("not the URL of a known kind of warehouse: %s", known)
}
