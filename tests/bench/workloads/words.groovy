// Counts, sorts and indexes generated words. The argument is the number of rounds.
class Generator {
    long seed = 1
    def next(limit) { seed = seed * 16807 % 2147483647; seed % limit }
    def word() { "${(97 + next(26)) as char}${(97 + next(26)) as char}${next(5)}".toString() }
}

def generator = new Generator()
def digest = 0
(args[0] as int).times {
    def counts = (1..3000).collect { generator.word() }.join(' ').split(/\s+/).countBy { it }
    def ranked = counts.sort { a, b -> b.value <=> a.value ?: a.key <=> b.key }
    digest = (digest * 31 + ranked.groupBy { it.value }.size() + ranked.keySet().take(50).toString().hashCode()) % 1000003
}
println digest
