package shop;

public class Till {
  public static void main(String[] args) { System.out.println("till in " + Till.class.getModule().getName()); }
}
