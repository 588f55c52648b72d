package sizing

// The filter's state.
const (
	size     = iota // the logarithm of the block's mean diameter
	vigour          // its rise in the last six weeks
	bias            // what the cameras add to it
	density         // the logarithm of mass over the default relation's, at referenceMM
	exponent        // what the block adds to the default one
	states
)

// unknown is the variance of what only measurements can tell.
const unknown = 1e4

type (
	vector [states]float64
	matrix [states]vector
)

// filter is a Kalman filter whose covariance is kept in two parts: of the block's own errors, and of those that all
// blocks share.
type filter struct {
	mean        vector
	own, shared matrix
}

// loosen adds to the covariance of two states, of which all blocks share a part.
func (f *filter) loosen(i, j int, covariance, sharedPart float64) {
	f.own[i][j] += covariance * (1 - sharedPart)
	f.shared[i][j] += covariance * sharedPart
	f.own[j][i], f.shared[j][i] = f.own[i][j], f.shared[i][j]
}

func (f *filter) variance(h vector) float64 { return f.own.form(h) + f.shared.form(h) }

// observe takes in a reading of h times the state, if there is one.
func (f *filter) observe(h vector, r reading) {
	if !r.taken() {
		return
	}
	var gain vector
	total := f.variance(h) + r.variance
	for i := range gain {
		gain[i] = (f.own[i].dot(h) + f.shared[i].dot(h)) / total
	}
	f.correct(h, gain, r)
}

// correct is the update in Joseph's form, which holds for any gain and for each part of the covariance.
func (f *filter) correct(h, gain vector, r reading) {
	f.transform(gain, h, -1)
	for i := range gain {
		f.mean[i] += gain[i] * r.value
		for j := range gain {
			f.own[i][j] += gain[i] * gain[j] * r.variance
		}
	}
}

// transform adds to the state u times k times the product of h and the state.
func (f *filter) transform(u, h vector, k float64) {
	var t matrix
	product := h.dot(f.mean)
	for i := range t {
		f.mean[i] += k * u[i] * product
		for j := range t {
			t[i][j] = k * u[i] * h[j]
		}
		t[i][i]++
	}
	f.own, f.shared = t.times(t.times(f.own)), t.times(t.times(f.shared))
}

func (a vector) dot(b vector) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// times multiplies by the transpose of b.
func (a *matrix) times(b matrix) (product matrix) {
	for i := range a {
		for j := range b {
			product[i][j] = a[i].dot(b[j])
		}
	}
	return product
}

// form gives the variance of h times a state with this covariance.
func (a *matrix) form(h vector) (sum float64) {
	for i := range a {
		sum += h[i] * a[i].dot(h)
	}
	return max(sum, 0)
}
