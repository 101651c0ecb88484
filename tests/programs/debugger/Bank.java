public class Bank {
    static class Account {
        int balance = 100;
    }

    static final int[] fees = new int[4];

    static void charge(Account account, int day) {
        int fee = day == 3 ? 500 : 5;
        fees[day % 4] += fee;
        account.balance -= fee;
    }

    static void audit(Account account) {
        if (account.balance < 0) {
            throw new IllegalStateException("overdrawn");
        }
    }

    public static void main(String[] args) {
        Account account = new Account(), other = new Account();
        for (int day = 1; day <= 3; day++) {
            charge(account, day);
            other.balance += day;
        }
        audit(account);
    }
}
