package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class AccountTest {
    @Test
    void depositRaisesBalance() {
        Account account = new Account(100);

        account.deposit(20);

        assertEquals(120, account.getBalance());
    }

    @Test
    void withdrawReducesBalance() {
        Account account = new Account(100);

        account.withdraw(30);

        assertEquals(70, account.getBalance());
    }

    @Test
    void largeWithdrawalCostsAFee() {
        Account account = new Account(1000);

        account.withdraw(600);

        assertTrue(account.getFeesPaid() > 0);
    }

    @Test
    void withdrawRefusesAnOverdraft() {
        Account account = new Account(100);

        assertThrows(IllegalStateException.class, () -> account.withdraw(200));
    }
}
