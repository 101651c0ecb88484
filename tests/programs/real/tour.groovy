// Groovy: traits, closures, dynamic dispatch, builders, and scripts compiled at run time.
int scale = args[0].toInteger()

trait Priced {
    abstract BigDecimal price()
    String label() { "${getClass().simpleName} at ${price()}" }
}

class Tea implements Priced {
    int grams
    BigDecimal price() { grams * 0.07 }
    def methodMissing(String name, arguments) { "no $name with $arguments" }
}

def teas = (1..200 * scale).collect { new Tea(grams: it * 37 % 101) }
println teas.groupBy { it.grams % 5 }.sort().collectEntries { key, group -> [key, group*.price().sum()] }
println teas[0].label() + ', ' + teas[0].brew(3, 'minutes')

Integer.metaClass.squared = { -> delegate * delegate }
println((1..2 * scale).sum { new GroovyShell().evaluate("${it}.squared()") })

def text = new StringWriter()
new groovy.xml.MarkupBuilder(text).shelf { teas.take(2).each { tea(grams: it.grams) } }
println text

try {
    def weights = teas.take(2)*.grams
    assert weights*.intdiv(2) == [18, 38]
} catch (AssertionError e) {
    println e.message
}
