package app

import (
	_ "analyst/internal/warehouse/postgres" // Registers itself.
	_ "analyst/internal/warehouse/sqlite"   // Registers itself.
)
