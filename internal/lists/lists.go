// Package lists has what the standard slices package lacks.
package lists

// Map returns f of each item. Nil stays nil.
func Map[T, U any](items []T, f func(T) U) []U {
	if items == nil {
		return nil
	}
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
