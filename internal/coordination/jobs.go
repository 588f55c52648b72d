package coordination

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"bushel/internal/bus"
	"bushel/schemas"
)

const (
	// How often the holder of a job reports that it lives.
	jobProgress = time.Second
	// A request for a job that died with the server is replaced after pullWait.
	pullWait  = 2 * time.Second
	pullPause = 10 * time.Millisecond
)

// queueName has the method in it, so that no detector is ever handed a job of another.
func queueName(priority schemas.Priority) string {
	return fmt.Sprintf("%s-%d", priority, schemas.Method)
}

// Enqueue queues a job, unless one for the same chain is waiting or being worked on.
func Enqueue(ctx context.Context, b *bus.Bus, priority schemas.Priority, job schemas.Job) error {
	data, err := json.Marshal(job)
	if err != nil {
		return err
	}
	subject := schemas.StreamJobs.Subject(queueName(priority), job.Run, job.Head)
	_, err = bus.Retry(ctx, b, "queue "+subject, func(ctx context.Context) (any, error) {
		_, err := b.JetStream().Publish(ctx, subject, data, jetstream.WithExpectLastSequencePerSubject(0))
		if bus.WrongSequence(err) {
			return nil, nil
		}
		return nil, err
	})
	return err
}

// Queue is the jobs of one priority, which all detectors of this method share.
type Queue struct{ consumer jetstream.Consumer }

// OpenQueue opens the queue of a priority. A job whose holder is silent for the timeout goes to another detector.
func OpenQueue(ctx context.Context, b *bus.Bus, priority schemas.Priority, timeout time.Duration) (*Queue, error) {
	stream, err := b.Stream(ctx, schemas.StreamJobs)
	if err != nil {
		return nil, err
	}
	consumer, err := bus.Retry(ctx, b, "open the "+string(priority)+" queue", func(ctx context.Context) (jetstream.Consumer, error) {
		return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable:       queueName(priority),
			FilterSubject: schemas.StreamJobs.Subject(queueName(priority), ">"),
			AckPolicy:     jetstream.AckExplicitPolicy,
			AckWait:       timeout,
			MaxAckPending: -1,
			MaxWaiting:    10_000, // one for each idle detector
		})
	})
	return &Queue{consumer}, err
}

// Claim is a job in a detector's hands. It stays there until Done or Return, or until the process dies.
type Claim struct {
	schemas.Job
	// Attempt counts the times that the job was handed out, from 1.
	Attempt uint64
	message jetstream.Msg
	release context.CancelFunc
}

// Take waits for the next job. It fails only when the context ends.
func (q *Queue) Take(ctx context.Context) (*Claim, error) {
	for ctx.Err() == nil {
		pull, cancel := context.WithTimeout(ctx, pullWait)
		message, err := q.consumer.Next(jetstream.FetchContext(pull))
		cancel()
		if err != nil {
			_ = bus.Sleep(ctx, pullPause) // the loop's condition sees a context that ends
			continue
		}
		claim := &Claim{message: message}
		metadata, err := message.Metadata()
		if err == nil {
			err = json.Unmarshal(message.Data(), &claim.Job)
		}
		if err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Str("subject", message.Subject()).Msg("dropping an unreadable job")
			_ = message.Term()
			continue
		}
		var held context.Context
		held, claim.release = context.WithCancel(context.WithoutCancel(ctx))
		claim.Attempt = metadata.NumDelivered
		go claim.hold(held)
		return claim, nil
	}
	return nil, ctx.Err()
}

// A lost report or acknowledgement only has the job handed out again, which is harmless, so their errors are dropped.

func (c *Claim) hold(ctx context.Context) {
	for bus.Sleep(ctx, jobProgress) == nil {
		_ = c.message.InProgress()
	}
}

// Done takes the job off its queue.
func (c *Claim) Done() {
	c.release()
	_ = c.message.Ack()
}

// Return hands the job back, for any detector to take after a delay.
func (c *Claim) Return(delay time.Duration) {
	c.release()
	_ = c.message.NakWithDelay(delay)
}
