// Command subscriber prints a line for every investigation that ends, and misses none while it is down.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const stream = "ANALYST_RESULTS"

func main() {
	url := flag.String("url", nats.DefaultURL, "the NATS server")
	name := flag.String("name", "example", "the durable consumer, which remembers what has been read")
	subject := flag.String("subject", "analyst.results.>", "the results to get, if the consumer must be created")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := subscribe(ctx, *url, *name, *subject, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func subscribe(ctx context.Context, url, name, subject string, out io.Writer) error {
	conn, err := nats.Connect(url, nats.MaxReconnects(-1), nats.CustomInboxPrefix("_INBOX_"+name))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	// Delivery is at least once. A real subscriber would keep the ids with whatever it does about each result.
	seen := map[string]bool{}
	for ctx.Err() == nil {
		if err := readSome(ctx, js, name, subject, seen, out); err != nil && ctx.Err() == nil {
			log.Printf("trying again: %v", err)
			time.Sleep(time.Second)
		}
	}
	return nil
}

// readSome looks the consumer up each time, because it is gone if NATS has lost its disk.
func readSome(ctx context.Context, js jetstream.JetStream, name, subject string, seen map[string]bool, out io.Writer) error {
	consumer, err := js.Consumer(ctx, stream, name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = js.CreateConsumer(ctx, stream, jetstream.ConsumerConfig{Durable: name, FilterSubject: subject})
	}
	if err != nil {
		return err
	}
	batch, err := consumer.Fetch(100, jetstream.FetchMaxWait(time.Second))
	if err != nil {
		return err
	}
	for message := range batch.Messages() {
		var result struct{ ID, Status, Answer string }
		if err := json.Unmarshal(message.Data(), &result); err != nil {
			return errors.Join(err, message.Term())
		}
		if !seen[result.ID] {
			seen[result.ID] = true
			fmt.Fprintf(out, "%s %s %q\n", result.ID, result.Status, result.Answer)
		}
		if err := message.Ack(); err != nil {
			return err
		}
	}
	return batch.Error()
}
