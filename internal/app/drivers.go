package app

import (
	_ "analyst/internal/warehouse/duckdb"    // Registers itself.
	_ "analyst/internal/warehouse/mysql"     // Registers itself.
	_ "analyst/internal/warehouse/postgres"  // Registers itself.
	_ "analyst/internal/warehouse/snowflake" // Registers itself.
	_ "analyst/internal/warehouse/sqlite"    // Registers itself.
	_ "analyst/internal/warehouse/trino"     // Registers itself.
)
