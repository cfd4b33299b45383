# Only ever a label, so changing it must roll no pod.
release: spring
currency: EUR
paymentToken: not-a-real-token
