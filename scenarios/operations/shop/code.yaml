# The shop's programs. They stand for what its images would hold, so they cannot be edited.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-code
immutable: true
data:
  main.sh: |
    # Serves the one service named, at /cgi-bin/SERVICE/ARGUMENTS. A request that reaches another's pod gets 404.
    mkdir -p /tmp/www/cgi-bin
    echo ok > /tmp/www/healthz
    printf '#!/bin/sh\n. /app/request.sh\n. /app/%s.sh\n' "$1" > "/tmp/www/cgi-bin/$1"
    chmod +x "/tmp/www/cgi-bin/$1"
    echo "$1 is starting on port 8080"
    [ -n "$PRELOAD_MB" ] || exec httpd -f -p 8080 -h /tmp/www

    # Holds an index in memory, and serves once that is loaded.
    mkfifo /tmp/index
    { head -c 1 > /dev/null && httpd -f -p 8080 -h /tmp/www; } < /tmp/index &
    exec dd if=/dev/zero of=/tmp/index bs="${PRELOAD_MB}M" count=1
  request.sh: |
    set -ef
    set -- $(echo "$PATH_INFO" | tr / ' ')
    reply() { printf 'Content-Type: text/plain\r\n\r\n%s\n' "$1"; }
    refuse() { printf 'Status: %s\r\n\r\n' "$1"; exit; }

    # call BASE_URL PATH puts the answer in $answer. If it fails, it logs why and answers 502.
    call() {
      answer=$(timeout 20 wget -qO- "${1%/}/cgi-bin/$2" 2>&1) && return
      echo "request to $1 for $2 failed: $answer" >&2
      refuse '502 Bad Gateway'
    }
  frontend.sh: |
    case $1 in
      browse) call "$CATALOG_URL" catalog/list ;;
      add) call "$CART_URL" "cart/add/$2/$3" ;;
      buy) call "$CHECKOUT_URL" "checkout/$2" ;;
      *) refuse '404 Not Found' ;;
    esac
    reply "$answer"
  catalog.sh: |
    case $1/$2 in
      list/) reply 'mug lamp' ;;
      price/mug) reply 12 ;;
      price/lamp) reply 30 ;;
      *) refuse '404 Not Found' ;;
    esac
  cart.sh: |
    if [ "$1" = add ]; then
      call "$CATALOG_URL" "catalog/price/$3"
      echo "$answer" >> "/tmp/cart-$2"
    fi
    [ -f "/tmp/cart-$2" ] || refuse '404 Not Found'
    reply "$(awk '{ total += $1 } END { print total }' "/tmp/cart-$2")"
  checkout.sh: |
    call "$CART_URL" "cart/total/$1"
    call "$PAYMENT_URL" "payment/$1/$answer"
    reply "order placed: $answer"
  payment.sh: |
    reply "charged $2 to $1"
  journey.sh: |
    # A new customer browses, fills a cart and pays. It exits 0 only if they are charged the right sum.
    set -e
    customer=$(cat /proc/sys/kernel/random/uuid)
    visit() { timeout 30 wget -qO- "http://frontend/cgi-bin/frontend/$1"; }
    items=$(visit browse)
    for item in $items; do
      visit "add/$customer/$item" > /dev/null
    done
    receipt=$(visit "buy/$customer")
    echo "$receipt"
    [ "$receipt" = "order placed: charged 42 to $customer" ]
