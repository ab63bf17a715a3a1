package mysql

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	client "github.com/go-sql-driver/mysql"

	"analyst"
	"analyst/internal/warehouse/remote"
)

// The server's numbers for errors.
const (
	tooManyConnections = 1040
	databaseDenied     = 1044
	accessDenied       = 1045
	unknownDatabase    = 1049
	shuttingDown       = 1053
	tooManyRows        = 1104
	unknownVariable    = 1193
	tooManyOfTheUsers  = 1203
	overTheUsersLimit  = 1226
	accessDeniedNoPass = 1698
	readOnlySession    = 1792
	connectionKilled   = 1927
	mariaDBTimeout     = 1969
	mySQLTimeout       = 3024
	offline            = 3032
	needsTLS           = 3159
	idleTooLong        = 4031
)

var passing = []uint16{
	tooManyConnections, shuttingDown, tooManyOfTheUsers, overTheUsersLimit, connectionKilled, offline, idleTooLong,
}

// loginName is kept out of messages, since users see them.
var loginName = regexp.MustCompile(`user '[^']*'@'[^']*'`)

// Classify implements remote.Engine.
func (e *engine) Classify(err error, connecting bool) error {
	answer, answered := errors.AsType[*client.MySQLError](err)
	switch {
	case !answered:
		return e.classifyClients(err, connecting)
	case slices.Contains(passing, answer.Number):
		return e.config.Unavailable(fmt.Sprintf("it is full or shutting down (error %d)", answer.Number))
	case connecting:
		return e.config.LoginRefused(explain(answer))
	}

	switch answer.Number {
	case readOnlySession:
		return analyst.Errorf(analyst.CodeQueryRefused, "only reading is allowed: %s", answer.Message)
	case unknownVariable: // The guard admits none, so it is one that we set.
		return e.config.LoginRefused("the server is not MySQL 8.0, MariaDB 10.5 or later: " + answer.Message)
	case mySQLTimeout, mariaDBTimeout:
		return e.config.TimedOut("the statement ran too long")
	case tooManyRows:
		return analyst.Errorf(analyst.CodeQueryFailed,
			"the server expects to examine more rows than max_join_size allows; filter on an indexed column")
	}
	message := loginName.ReplaceAllString(answer.Message, "this login")
	return remote.Complaint(message, fmt.Sprint("error ", answer.Number))
}

func (e *engine) classifyClients(err error, connecting bool) error {
	switch {
	case errors.Is(err, client.ErrInvalidConn):
		outage := e.config.Unavailable("the connection was lost")
		outage.Interrupted = !connecting
		return outage
	case errors.Is(err, client.ErrNoTLS):
		return e.config.LoginRefused("the server does not speak TLS, which the ssl-mode in its URL demands")
	case errors.Is(err, client.ErrCleartextPassword):
		return e.config.LoginRefused("the server wants the password itself, which needs ssl-mode=verify_identity")
	case errors.Is(err, client.ErrUnknownPlugin), errors.Is(err, client.ErrOldPassword):
		return e.config.LoginRefused("its authentication plugin is not supported; give it a plain password")
	}
	return nil
}

func explain(refusal *client.MySQLError) string {
	switch refusal.Number {
	case accessDenied, accessDeniedNoPass:
		return "authentication failed; check the user and password in its URL, and where the user may come from"
	case databaseDenied, unknownDatabase:
		return "the database in its URL does not exist, or the login has no grant on it"
	case needsTLS:
		return "the server wants TLS; put ssl-mode=required in its URL"
	}
	return fmt.Sprintf("%s (error %d)", loginName.ReplaceAllString(refusal.Message, "this login"), refusal.Number)
}
