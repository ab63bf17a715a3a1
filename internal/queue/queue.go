// Package queue is all that analyst does with NATS. Nothing here is the truth: a message may be lost or repeated,
// and the sweep puts back what is missing.
package queue

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"analyst/internal/address"
)

// The streams' names, and how long results are kept.
const (
	JobsStream    = "ANALYST_JOBS"
	ResultsStream = "ANALYST_RESULTS"
	ResultsMaxAge = 7 * 24 * time.Hour
)

const (
	jobsPrefix     = "analyst.jobs."
	epochKey       = "analyst.epoch"
	requestTimeout = 3 * time.Second
	// jobsShare is the jobs' part of MaxBytes: one in 16. A job takes about 120 bytes.
	jobsShare = 16
	// sizeRequired is the refusal of a stream without a size, by an account such as Synadia Cloud's.
	sizeRequired jetstream.ErrorCode = 10113
)

var errSizeRequired = errors.New("this NATS account wants a size for every stream; set NATS_MAX_BYTES, such as to 1Gi")

// ErrDown means that there is no connection to NATS just now.
var ErrDown = errors.New("NATS is not connected")

// Config says how to reach NATS.
type Config struct {
	URL string
	// CredentialsFile and the three TLS files are optional.
	CredentialsFile, CAFile, CertFile, KeyFile string
	// Replicas is how many servers keep each stream.
	Replicas int
	// MaxBytes, if set, is the most that the streams hold together.
	MaxBytes int64
}

// Queue is a connection to NATS that mends itself.
type Queue struct {
	conn     *nats.Conn
	js       jetstream.JetStream
	events   outbox
	replicas int
	maxBytes int64
	log      *zap.Logger

	warnedOfSize atomic.Bool
}

// Connect returns at once even while NATS is down, and keeps trying for ever.
func Connect(config Config, log *zap.Logger) (*Queue, error) {
	options := []nats.Option{
		nats.Name("analyst"),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(500 * time.Millisecond), nats.PingInterval(5 * time.Second),
		// Publishing fails at once while disconnected, rather than piling up or blocking a request.
		nats.ReconnectBufSize(-1), nats.FlusherTimeout(time.Second),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the connection to NATS", zap.Error(err))
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("connected to NATS again") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			log.Warn("NATS reported an error", zap.Error(err))
		}),
	}
	conn, err := nats.Connect(config.URL, append(options, config.security()...)...)
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Queue{conn: conn, js: js, replicas: max(1, config.Replicas), maxBytes: config.MaxBytes, log: log}, nil
}

func (c Config) security() (options []nats.Option) {
	if c.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(c.CredentialsFile))
	}
	if c.CAFile != "" {
		options = append(options, nats.RootCAs(c.CAFile))
	}
	if c.CertFile != "" {
		options = append(options, nats.ClientCert(c.CertFile, c.KeyFile))
	}
	return options
}

// Probe connects once, and returns what is wrong if NATS or JetStream does not answer.
func Probe(ctx context.Context, config Config) error {
	conn, err := nats.Connect(config.URL, config.security()...)
	if err != nil {
		return err
	}
	defer conn.Close()
	if config.Replicas > 1 && conn.ConnectedClusterName() == "" {
		return fmt.Errorf("NATS_REPLICAS is %d, but the server is not part of a cluster", config.Replicas)
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	account, err := js.AccountInfo(ctx)
	if err != nil {
		return err
	}
	if config.MaxBytes == 0 && wantsSizes(account) {
		// An operator may have made the streams.
		if _, err := js.Stream(ctx, ResultsStream); err != nil {
			return errSizeRequired
		}
	}
	return publishJob(ctx, js, uuid.Nil.String()) // Workers drop a job that names nothing.
}

func wantsSizes(account *jetstream.AccountInfo) bool {
	for _, tier := range account.Tiers {
		if tier.Limits.MaxBytesRequired {
			return true
		}
	}
	return account.Limits.MaxBytesRequired
}

// Close sends what is buffered and disconnects.
func (q *Queue) Close() {
	q.sendEvents()
	q.conn.Close()
}

// Connected reports whether NATS can be reached just now.
func (q *Queue) Connected() bool { return q.conn.IsConnected() }

// EnsureStreams creates the streams that are missing. It returns the results stream's epoch, which is new whenever
// the stream is.
func (q *Queue) EnsureStreams(ctx context.Context) (epoch string, err error) {
	if !q.Connected() {
		return "", ErrDown
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// A job that is already waiting refuses its own repetition. Message ids would not do: they would also refuse
	// a job that has been taken and must be queued again.
	if _, err := q.ensureStream(ctx, jetstream.StreamConfig{
		Name: JobsStream, Subjects: []string{jobsPrefix + "*"}, Retention: jetstream.WorkQueuePolicy,
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true,
		MaxBytes: q.maxBytes / jobsShare,
	}); err != nil {
		return "", err
	}
	results, err := q.ensureStream(ctx, jetstream.StreamConfig{
		Name: ResultsStream, Subjects: []string{address.ResultsPrefix + ".>"}, MaxAge: ResultsMaxAge,
		MaxBytes: q.maxBytes - q.maxBytes/jobsShare,
		Metadata: map[string]string{epochKey: uuid.NewString()},
	})
	if err != nil {
		return "", err
	}
	info := results.CachedInfo()
	if epoch = info.Config.Metadata[epochKey]; epoch == "" {
		epoch = info.Created.String() // An operator made the stream.
	}
	return epoch, nil
}

func (q *Queue) ensureStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := q.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config.Replicas = q.replicas
		if stream, err = q.js.CreateStream(ctx, config); errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			stream, err = q.js.Stream(ctx, config.Name)
		}
	}
	if err == nil && config.MaxBytes > 0 && stream.CachedInfo().Config.MaxBytes != config.MaxBytes {
		resized := stream.CachedInfo().Config
		resized.MaxBytes = config.MaxBytes
		// A stream that keeps its old size still works.
		if _, err := q.js.UpdateStream(ctx, resized); err != nil && !q.warnedOfSize.Swap(true) {
			q.log.Warn("a stream could not be given its part of NATS_MAX_BYTES", zap.Error(err))
		}
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == sizeRequired {
		err = errSizeRequired
	}
	if err != nil {
		return nil, fmt.Errorf("ensure stream %s: %w", config.Name, err)
	}
	return stream, nil
}
