package live

import (
	"context"
	"errors"

	"bushel/schemas"
)

// Errors by which a Store steers live ingest. Any other error is taken as an outage, and the call is made again.
// They are logged, so none may hold a stream key.
var (
	// ErrRefused disconnects the sender and gives up its unstored video. Wrap it to say why.
	ErrRefused = errors.New("refused")
	// ErrFlightEnded, from Put, says that someone else ended the flight. The video goes on in the flight that Open gives next.
	ErrFlightEnded = errors.New("the flight has ended")
)

// Store is where live video goes. It is called for several streams at once.
type Store interface {
	// Open makes this process the writer of the stream's unfinished flight or, if it has none, of a new flight.
	// That happens once the first segment is ready, so a sender without usable video leaves no flight behind.
	Open(ctx context.Context, stream string) (Writer, error)
}

// Writer appends to one live flight. One goroutine calls its methods.
type Writer interface {
	// Latest returns the last segment that was stored before Open, or nil for a new flight. Its packets are not needed.
	Latest() *schemas.Segment
	// Put stores the next segment durably; one marked last ends the flight. After an outage Put gets the same segment
	// again, and must succeed if the first try did store it. It gives ErrRefused if another process has taken the flight.
	Put(ctx context.Context, segment *schemas.Segment) error
	// Close follows the last segment, ErrRefused, ErrFlightEnded or a shutdown. A shutdown or a crash leaves the flight
	// unfinished, so that the drone can go on elsewhere; if it does not, the store ends the flight with segmenter.Ending.
	Close()
}
