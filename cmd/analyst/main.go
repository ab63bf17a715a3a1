// Command analyst is a data analyst that a company runs as a service.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // A container may have no zone files.

	"github.com/alecthomas/kong"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"analyst/internal/app"
	"analyst/internal/secret"
)

type commandLine struct {
	Dev      devCommand      `cmd:"" help:"Run everything in one process, with no set-up."`
	Ask      askCommand      `cmd:"" help:"Ask a question."`
	API      apiCommand      `cmd:"" name:"api" help:"Serve the REST API."`
	Worker   workerCommand   `cmd:"" help:"Run investigations."`
	Slack    slackCommand    `cmd:"" help:"Answer questions in Slack, and link its members."`
	Migrate  migrateCommand  `cmd:"" help:"Bring the database's schema up to date."`
	Keys     keysCommand     `cmd:"" help:"Create, list and revoke API keys."`
	Memories memoriesCommand `cmd:"" help:"List, delete, import and export memories."`
	Context  contextCommand  `cmd:"" help:"Draft a context file for a warehouse."`
	Doctor   doctorCommand   `cmd:"" help:"Check the settings, and say how to mend them."`
	Demo     demoCommand     `cmd:"" help:"Load the demo warehouse into your own PostgreSQL, for a trial."`
	Gym      gymCommand      `cmd:"" help:"Serve the investigation gym, by the OpenEnv protocol."`
	Eval     evalCommand     `cmd:"" help:"Measure the agent, in the gym or on your own questions."`
	Version  versionCommand  `cmd:"" help:"Print the version."`

	Destinations destinationsCommand `cmd:"" help:"Create, list and delete the places that schedules deliver to."`

	LogLevel string `env:"ANALYST_LOG_LEVEL" enum:",debug,info,warn,error" default:"" placeholder:"LEVEL" help:"debug, info, warn or error."`
}

// program is what every command is given.
type program struct {
	// stderr never lets a secret through.
	stdout, stderr io.Writer
	scrubber       secret.Scrubber
	logLevel       string
}

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("already reported")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:]))
}

func run(ctx context.Context, args []string) (exitCode int) {
	const failed, misused = 1, 2
	if err := loadDotEnv(".env"); err != nil {
		fmt.Fprintln(os.Stderr, "analyst:", err)
		return misused
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	scrubber := secret.NewScrubber(secretsIn(os.Environ(), args)...)
	p := &program{stdout: os.Stdout, stderr: scrubber.Writer(os.Stderr), scrubber: scrubber}

	var line commandLine
	command, err := kong.Must(&line,
		kong.Name("analyst"), kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.BindFor(ctx), app.Defaults,
		kong.PostBuild(hideServiceFlagsOfAsk),
		kong.Description("Ask a business question, and get an answer with its evidence. "+
			"Settings come from flags, then the environment, then .env."),
	).Parse(args)
	if err != nil {
		fmt.Fprintf(p.stderr, "analyst: %v\n", err)
		return misused
	}
	p.logLevel = line.LogLevel
	if err := command.Run(p); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintf(p.stderr, "analyst: %s\n", printable(err.Error()))
		}
		return failed
	}
	return 0
}

// hideServiceFlagsOfAsk keeps the help of ask to asking. It takes dev's settings too, for when it starts a service.
func hideServiceFlagsOfAsk(app *kong.Kong) error {
	for _, command := range app.Model.Children {
		for _, flag := range command.Flags {
			flag.Hidden = command.Name == "ask" && flag.Group != nil
		}
	}
	return nil
}

// logger writes JSON for a service, and plain lines for a person.
func (p *program) logger(usualLevel zapcore.Level, forPerson bool) *zap.Logger {
	level := usualLevel
	if chosen, err := zapcore.ParseLevel(p.logLevel); p.logLevel != "" && err == nil {
		level = chosen
	}
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime, format.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(format)
	if forPerson {
		format.EncodeTime = zapcore.TimeEncoderOfLayout("15:04:05")
		encoder = zapcore.NewConsoleEncoder(format)
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(p.stderr)), level))
}

type versionCommand struct{}

func (versionCommand) Run(p *program) error {
	_, err := fmt.Fprintln(p.stdout, "analyst", app.Version())
	return err
}
