function Unit return Positive is
   Level : Positive := 0;
begin
   return Level;
end Unit;
