total = float(input("Bill: "))
people = int(input("People: "))
if people < 1:
    print("Nobody can pay.")
else:
    tip = 0.1 if total >= 100 else 0
    print(f"Each pays {total * (1 + tip) / people:.2f}")
