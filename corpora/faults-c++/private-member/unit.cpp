class Account {
    int balance;
};

int peek(const Account &account)
{
    return account.balance;
}
