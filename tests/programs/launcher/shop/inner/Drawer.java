package shop.inner;

public class Drawer {}
