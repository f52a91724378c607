package shop;

/** A customer's prepaid balance. */
public class Account {
    private static final int LARGE_WITHDRAWAL = 500;
    private static final int FEE_PERCENT = 2;

    private int balance;
    private int feesPaid;
    private int transactionCount;

    public Account(int balance) {
        this.balance = balance;
    }

    public void deposit(int amount) {
        if (amount <= 0) {
            throw new IllegalArgumentException("amount must be positive");
        }
        balance += amount;
        recordTransaction();
    }

    /** Takes the amount, and a fee on top if the amount is large. */
    public void withdraw(int amount) {
        int fee = amount >= LARGE_WITHDRAWAL ? amount * FEE_PERCENT / 100 : 0;
        if (amount + fee > balance) {
            throw new IllegalStateException("insufficient funds");
        }
        balance -= amount + fee;
        feesPaid += fee;
        recordTransaction();
    }

    public int getBalance() {
        return balance;
    }

    public int getFeesPaid() {
        return feesPaid;
    }

    public int getTransactionCount() {
        return transactionCount;
    }

    private void recordTransaction() {
        transactionCount++;
    }
}
