package assign

import "container/heap"

const none = -1

// graph is a matching under construction by shortest augmenting paths (the Hungarian method).
// Each row has a column of its own at no cost, which stands for staying unmatched and keeps searches local.
type graph struct {
	arcs    []arc // grouped by row
	first   []int // row r owns arcs[first[r]:first[r+1]]
	taken   []int // each row's arc
	columns []column
	queue   queue
	settled []int // the columns that the current search has passed through
}

type arc struct {
	row, col int
	cost     float64
	edge     int // place among the caller's edges; none for staying unmatched
}

type column struct {
	row   int     // its match, or none
	price float64 // the dual variable
	// The search that last reached the column, from 1, and that search's findings.
	search   int
	distance float64
	via      int
	settled  bool
}

// newGraph takes edges in order of row.
func newGraph(edges []Edge) *graph {
	g := &graph{arcs: make([]arc, 0, 2*len(edges)), first: []int{0}}
	addColumn := func() int {
		g.columns = append(g.columns, column{row: none})
		return len(g.columns) - 1
	}
	dense := map[int]int{}
	for i, e := range edges {
		col, known := dense[e.Col]
		if !known {
			col = addColumn()
			dense[e.Col] = col
		}
		row := len(g.taken)
		g.arcs = append(g.arcs, arc{row, col, e.Cost, i})
		if i+1 == len(edges) || edges[i+1].Row != e.Row {
			g.arcs = append(g.arcs, arc{row, addColumn(), 0, none})
			g.first = append(g.first, len(g.arcs))
			g.taken = append(g.taken, none)
		}
	}
	return g
}

// augment adds a row to the matching along the cheapest path to a free column.
func (g *graph) augment(row int) {
	end := g.nearestFreeColumn(row)
	for _, col := range g.settled {
		g.columns[col].price += g.columns[col].distance - g.columns[end].distance
	}
	for col := end; ; {
		via := g.columns[col].via
		from := g.arcs[via].row
		given := g.taken[from]
		g.columns[col].row, g.taken[from] = from, via
		if from == row {
			return
		}
		col = g.arcs[given].col
	}
}

// nearestFreeColumn is Dijkstra's search over reduced costs.
func (g *graph) nearestFreeColumn(row int) int {
	g.queue, g.settled = g.queue[:0], g.settled[:0]
	g.relax(row+1, row, 0)
	for {
		col := g.queue[0].col
		heap.Pop(&g.queue)
		c := &g.columns[col]
		if c.row == none {
			return col
		}
		if !c.settled {
			c.settled = true
			g.settled = append(g.settled, col)
			g.relax(row+1, c.row, c.distance-(g.arcs[g.taken[c.row]].cost-c.price))
		}
	}
}

func (g *graph) relax(search, row int, base float64) {
	for i := g.first[row]; i < g.first[row+1]; i++ {
		a := g.arcs[i]
		c := &g.columns[a.col]
		distance := base + a.cost - c.price
		if c.search == search && (c.settled || distance >= c.distance) {
			continue
		}
		c.search, c.distance, c.via, c.settled = search, distance, i, false
		g.queue.add(candidate{distance, a.col, c.row == none})
	}
}

type candidate struct {
	distance float64
	col      int
	free     bool
}

// queue is a heap of candidates, nearest first. add avoids the allocation of heap.Push, and Pop returns nothing for the same reason.
type queue []candidate

func (q *queue) add(c candidate) {
	*q = append(*q, c)
	heap.Fix(q, len(*q)-1)
}

// Less puts free columns first among equals, which ends a search early where many costs tie.
func (q *queue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.distance < b.distance || a.distance == b.distance && a.free && !b.free
}

func (q *queue) Len() int      { return len(*q) }
func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(c any)    { *q = append(*q, c.(candidate)) }

func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
