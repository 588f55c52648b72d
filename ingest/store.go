package ingest

import (
	"context"
	"errors"
	"net"

	"bushel/schemas"
)

// Errors by which a Store steers live ingest. Any other error is taken as an outage, and the call is made again.
// They are logged, so none may hold a stream key.
var (
	// ErrRefused, from any method, disconnects the sender and gives up its unstored video. Wrap it to say why.
	ErrRefused = errors.New("refused")
	// ErrFlightEnded, from Put, says that someone else ended the flight. The video goes on in the flight that Open gives next.
	ErrFlightEnded = errors.New("the flight has ended")
)

// Store is where live video goes. Its methods are called for several streams at once.
type Store interface {
	// Authorise decides whether a sender may publish, and returns the name of its stream. That name is logged, so it
	// must be no secret. Connections with the same stream name, one after another, continue the same flight.
	Authorise(ctx context.Context, sender Sender) (stream string, err error)
	// Open makes this process the writer of the stream's unfinished flight or, if it has none, of a new flight.
	// It is called once the first segment is ready, so a sender without usable video leaves no flight behind.
	Open(ctx context.Context, stream string) (Flight, error)
}

// Sender is someone who asks to publish to rtmp://HOST/live/NAME or rtmp://HOST/live/NAME?key=KEY.
type Sender struct {
	// Name and Key are as sent, unchecked. Either may be a secret, so ingest logs neither.
	Name, Key string
	Address   net.Addr
}

// Flight is one live flight, open for writing. One goroutine calls its methods.
type Flight interface {
	// Latest returns the last segment that was stored before Open, or nil for a new flight. Its packets are not needed.
	Latest() *schemas.Segment
	// Put stores the next segment durably; one marked last ends the flight. After an outage Put gets the same segment
	// again, and must succeed if the first try did store it. It gives ErrRefused if another process has taken the flight.
	Put(ctx context.Context, segment *schemas.Segment) error
	// Close follows the last segment, ErrRefused, ErrFlightEnded or a shutdown. A shutdown or a crash leaves the flight
	// unfinished, so that the drone can go on elsewhere; if it does not, the store ends the flight with Ending.
	Close()
}

// Ending returns the empty segment that ends a flight after its latest one, which is nil if there is none.
func Ending(latest *schemas.Segment) *schemas.Segment {
	ending := emptyAfter(latest)
	ending.Last = true
	return ending
}

// emptyAfter returns a segment without pictures or length. It closes the chain, if the one before left one open.
func emptyAfter(before *schemas.Segment) *schemas.Segment {
	if before == nil {
		return &schemas.Segment{}
	}
	empty := &schemas.Segment{
		Number: before.Number + 1, Codec: before.Codec, RotationDegrees: before.RotationDegrees,
		FirstFrame: before.FirstFrame + before.Frames, StartMs: before.EndMs, EndMs: before.EndMs, Chained: before.Continued,
	}
	if before.ArrivedUnixMs != 0 {
		empty.ArrivedUnixMs = before.ArrivedUnixMs + before.EndMs - before.StartMs
	}
	return empty
}
