package lint

// Rules are all the rules, in the order of docs/rules.md.
var Rules = []Rule{
	unreadable,
	syntaxError,
	duplicateKey,
	unknownKey,
	misplacedKey,
	invalidValue,
	missingKey,
	retired,
	refused,
	cannotStart,
	overridden,
	inert,
	wrongLayer,
	untrusted,
	malformedRule,
	neverMatches,
	shadowed,
	protected,
}
