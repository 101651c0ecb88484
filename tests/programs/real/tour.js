// Rhino: closures, regular expressions, JSON, generators, exceptions, and Java classes made at run time.
var scale = Number(arguments[0]);

function* primes() {
  var found = [];
  for (var n = 2; ; n++) {
    if (found.every(function (p) { return n % p; })) {
      found.push(n);
      yield n;
    }
  }
}

var source = primes(), byDigit = {};
for (var i = 0; i < 100 * scale; i++) {
  var prime = String(source.next().value), digit = /\d$/.exec(prime)[0];
  byDigit[digit] = (byDigit[digit] || 0) + Math.sqrt(prime);
}
print(JSON.stringify(JSON.parse(JSON.stringify(byDigit))));

var words = new java.util.ArrayList(java.util.Arrays.asList("pear", "fig", "banana"));
words.sort(new java.util.Comparator({ compare: function (a, b) { return String(a).length - String(b).length; } }));
print(words, new JavaAdapter(java.lang.Object, { toString: function () { return "adapted"; } }).toString());

for (var action of [function () { null.x; }, function () { java.lang.Integer.parseInt("x"); }]) {
  try {
    action();
  } catch (e) {
    print(e.name, e.message);
  }
}
