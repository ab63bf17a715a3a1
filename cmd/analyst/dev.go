package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"analyst/agent"
	"analyst/internal/address"
	"analyst/internal/app"
	"analyst/internal/local/datadir"
	"analyst/internal/neterr"
)

// localGrace is short, because whoever pressed Ctrl-C is waiting, and the work resumes at the next start.
const localGrace = 2 * time.Second

type devCommand struct {
	dataFlag             `embed:""`
	app.DevSettings      `embed:""`
	app.SlackAppSettings `embed:"" group:"Slack"`

	Listen     string `env:"ANALYST_LISTEN" default:"127.0.0.1:8000" help:"Address of the API, on loopback."`
	OpsListen  string `env:"ANALYST_OPS_LISTEN" placeholder:"127.0.0.1:9090" help:"Address of /healthz, /readyz and /metrics."`
	NatsListen string `env:"ANALYST_NATS_LISTEN" placeholder:"127.0.0.1:4222" help:"Address of the embedded NATS."`
}

func (c *devCommand) Run(ctx context.Context, p *program) error {
	if err := c.apply(&c.DevSettings, p.stderr); err != nil {
		return err
	}
	if err := cmp.Or(c.Check(), app.LoopbackOnly("ANALYST_LISTEN", &c.Listen),
		app.LoopbackOnly("ANALYST_OPS_LISTEN", &c.OpsListen), app.LoopbackOnly("ANALYST_NATS_LISTEN", &c.NatsListen)); err != nil {
		return err
	}
	dir, other, err := c.Claim(ctx, p.stderr)
	if other != nil {
		return fmt.Errorf("`analyst dev` is already running at %s; for a second one, set ANALYST_DATA_DIR and ANALYST_LISTEN", other.URL)
	}
	if err != nil {
		return err
	}
	defer dir.Close()

	app.LimitMemory(ctx, c.APIMemory+c.WorkerMemory)
	c.Grace = min(c.Grace, localGrace)
	stack := &app.Dev{Service: app.Service{Log: p.logger(zap.InfoLevel, true)}, DevSettings: c.DevSettings, Dir: dir}
	defer stack.Close()
	if err := stack.Start(ctx, c.Listen, c.NatsListen); err != nil {
		return err
	}
	running := datadir.Running{URL: stack.URL, Secret: stack.Secret, DatabaseURL: stack.DatabaseURL}
	running.Warehouse, running.Model = c.Digests()
	if err := dir.Advertise(running); err != nil {
		return err
	}
	defer dir.Withdraw()
	ops, err := stack.StartOps(ctx, c.OpsListen)
	if err != nil {
		return err
	}
	results := stack.NatsURL
	if c.NatsURL != "" {
		results = p.scrubber.Scrub(results) // The user knows their own server's password.
	}
	fmt.Fprint(p.stdout, banner(stack, ops, p.scrubber.Scrub(describeModel(ctx, c.ModelSettings)), results))
	err = c.awaitEnd(ctx, stack)
	fmt.Fprintln(p.stderr, "Stopping.")
	return err
}

func banner(dev *app.Dev, ops, model, results string) string {
	warehouse, example := "WAREHOUSE_URL", `"Which tables do we have?"`
	if !dev.HasModel() {
		example = `--sql "SELECT 1"`
	}
	if path, isFile := strings.CutPrefix(dev.WarehouseURL, "file://"); isFile {
		warehouse = "the data in " + path
	}
	if dev.IsDemo {
		warehouse = "the demo (schemas shop and analytics); for your own, use --data or WAREHOUSE_URL"
		example = `"Top 5 products by total revenue"`
	}
	access := "no key needed"
	if dev.Secret != "" {
		access = "send Authorization: Bearer " + dev.Secret
	}
	return fmt.Sprintf(`analyst is running. Ctrl-C stops it.

  Page       %s
  API        %s  (see /openapi.json; MCP is at /mcp; %s)
  Results    %s  (subjects %s.>)
  Probes     http://%s/readyz
  State      %s
  Warehouse  %s
  Model      %s

Try:  analyst ask %s

`, pageLink(dev.URL, "", dev.Secret), dev.URL, access, results, address.ResultsPrefix, ops, dev.Dir.Path, warehouse, model, example)
}

// pageLink carries dev's secret in its fragment, which a browser sends nowhere.
func pageLink(server, path, secret string) string {
	server = strings.TrimSuffix(server, "/")
	if secret == "" {
		return server + path
	}
	return server + cmp.Or(path, "/") + "#key=" + secret
}

// describeModel only knocks at the server's door, since a request would cost money.
func describeModel(ctx context.Context, s app.ModelSettings) string {
	if !s.HasModel() {
		return "none, so only SQL and reviewed questions are answered.\n             For any question, " + agent.HowToSetAModel + "."
	}
	base, _ := url.Parse(s.OpenaiBaseURL) // It has been checked.
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: base}); s.OpenaiBaseURL == "" || proxy != nil {
		return s.OpenaiModel
	}
	dialer := net.Dialer{Timeout: 2 * time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(base.Hostname(), cmp.Or(base.Port(), base.Scheme)))
	if err != nil {
		return fmt.Sprintf("%s at %s, which cannot be reached (%s); check OPENAI_BASE_URL", s.OpenaiModel, base.Host, neterr.Cause(err))
	}
	_ = conn.Close()
	return s.OpenaiModel + " at " + base.Host
}
