inline fun scale(total: Int): Int {
    val doubled = total * 2
    return doubled + 100
}
