// Package analyst holds the product's vocabulary as plain types.
//
// A session is one user's conversation, and an investigation is one turn of it. A step is a saved model reply or
// tool result. An attempt is one worker's hold on an investigation, kept by a lease. Context is what the team wrote
// down, and a memory is a correction that a user asked to keep.
package analyst
