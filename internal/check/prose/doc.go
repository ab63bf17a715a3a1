// Package prose reads the words, numbers and periods of a text, as people write them in several languages.
// It knows nothing of queries or their results.
package prose
